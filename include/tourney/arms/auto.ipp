#pragma once

#include <fmt/format.h>

#include "tourney/arms/auto.hpp"
#include "tourney/arms/auto_engine.hpp"

namespace tourney::detail {

TOURNEY_ENTRY void describe_auto(arm_setup& setup, auto_options const& options) {
  auto const& [weights, noise, spread, prior_configs, steps] = options.process;
  auto const text = [](belief prior) { return fmt::format("{}±{}", prior.mean, prior.deviation); };
  setup.describe("auto weights", weights.choice, weights.magnitude, weights.identity,
                 weights.power_of_two);
  setup.describe("auto process", noise, spread, prior_configs, steps);
  setup.describe("auto trends", text(options.odd_size), text(options.extreme_value),
                 text(options.precedent));
  setup.describe("auto scores", options.speed_share, options.failure_quantile, options.remembered);
  setup.describe("auto start", options.neighbours, options.hints_each, options.seeds_each,
                 options.initial_configs);
  setup.describe("auto candidates", options.parents, options.random_candidates, options.shortlist,
                 options.climbers, options.values_per_knob);
}

TOURNEY_ENTRY void search_automatically(run& current, std::optional<retrieval> found,
                                        auto_options const& options) {
  auto const& space = current.space();
  std::vector<score_trend> trends{odd_size_trend(space, options.odd_size),
                                  extreme_value_trend(space, options.extreme_value)};
  if (found) {
    auto& near = found->neighbours;
    near.resize(std::min(near.size(), options.neighbours));
    for (auto& one : near) one.hints.resize(std::min(one.hints.size(), options.hints_each));
    current.propose_hints(*found, options.seeds_each);
    if (std::any_of(near.begin(), near.end(), [](auto const& one) { return !one.hints.empty(); })) {
      current.state().notes.decision = "RetrievalSeededSearch";  // Even if it measured none.
    }
    trends.push_back(precedent_trend(space, near, options.precedent));
  }
  current.begin_stage("auto_initial");
  current.propose_default();
  auto_engine(current, std::move(trends), options).search();
}

}  // namespace tourney::detail
