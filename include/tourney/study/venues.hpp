#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tourney/compile/options.hpp"
#include "tourney/measure/station.hpp"
#include "tourney/study/definition.hpp"
#include "tourney/support/files.hpp"

namespace tourney::detail {

/// A workload and the way to measure it.
struct venue {
  workload subject;
  station where;
  std::optional<double> optimum_us{};
  bool has_costs = true;
};

struct live_options {
  std::vector<std::string> workloads{};
  double candidate_seconds = 10;
  /// Loads all kernels when a worker starts, so that no run pays for a first launch. Off where
  /// start-up matters more, and for peers, whose libraries hold thousands.
  bool preload = true;
  std::string objective = time_objective;
  bool sanitize = false;  ///< Winners must also pass compute-sanitizer.
  int in_flight = 0;      ///< 0 leaves it to the station: one, unless it compiles on demand.
  compile_options compiling{};
  int attempts = budget{}.attempts;  ///< Of each run. The usual number in flight follows it.
};

/// The study's evaluator, found to work, with each chosen workload that it can run. There is at
/// least one.
TOURNEY_ENTRY std::vector<venue> live_venues(study_definition const& study,
                                             live_options const& options);

/// The same workloads as that GPU would see them, with no way to measure.
TOURNEY_ENTRY std::vector<venue> planned_venues(study_definition const& study,
                                                std::vector<std::string> const& patterns,
                                                std::string const& gpu);

/// Where that family's variants come from. It needs no GPU.
TOURNEY_ENTRY std::shared_ptr<variant_source const> variants_of_family(
    study_definition const& study, std::string const& family);

}  // namespace tourney::detail

#ifndef TOURNEY_PRECOMPILED
#include "tourney/study/venues.ipp"
#endif
