#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "tourney/records/tuning_record.hpp"
#include "tourney/study/lineup.hpp"
#include "tourney/tune/tuned.hpp"

namespace tourney::detail {

/// Tunes workloads one after another on one station, each starting from those before it.
struct tuning_session {
  std::vector<venue> venues;
  std::function<tuned(venue const&)> tune;
  /// The search alone, without the finals and the winner's checks that take most of a short tuning.
  std::function<tuning_record(venue const&)> explore;
};

/// The corpus and the models come from `resources`, not from `options`.
TOURNEY_ENTRY tuning_session start_tuning(study_definition const& study, live_options live,
                                          tune_options const& options, resource_options resources);

}  // namespace tourney::detail

#ifndef TOURNEY_PRECOMPILED
#include "tourney/tune/tune.ipp"
#endif
