#pragma once

#include <fmt/format.h>

#include <optional>

#include "tourney/arms/auto.hpp"
#include "tourney/arms/auto_engine.hpp"
#include "tourney/retrieval/nearest.hpp"

namespace tourney {

TOURNEY_ENTRY void auto_search::set_up(detail::arm_setup& setup) {
  corpus_ = setup.corpus;
  if (corpus_) nearest<>{}.set_up(setup);
  detail::auto_settings const s;
  auto const& [weights, noise, spread, prior_configs, steps] = s.process;
  auto& listed = setup.settings;
  listed["auto weights"] = fmt::format("{} {} {} {}", weights.choice, weights.magnitude,
                                       weights.identity, weights.power_of_two);
  listed["auto process"] = fmt::format("{} {} {} {}", noise, spread, prior_configs, steps);
  listed["auto trends"] =
      fmt::format("{}±{} {}±{} {}±{}", s.odd_size.mean, s.odd_size.deviation, s.extreme_value.mean,
                  s.extreme_value.deviation, s.precedent.mean, s.precedent.deviation);
  listed["auto scores"] = fmt::format("{} {} {}", s.speed_share, s.failure_quantile, s.remembered);
  listed["auto start"] =
      fmt::format("{} {} {} {}", s.neighbours, s.hints_each, s.seeds_each, s.initial_configs);
  listed["auto candidates"] = fmt::format("{} {} {} {} {}", s.parents, s.random_candidates,
                                          s.shortlist, s.climbers, s.values_per_knob);
}

TOURNEY_ENTRY void auto_search::search(run& current) const {
  detail::auto_settings const settings;
  std::optional<retrieval> found;
  if (corpus_)
    found = corpus_->lookup(current.workload(), settings.neighbours, settings.hints_each);
  detail::search_automatically(current, found, settings);
}

}  // namespace tourney
