#pragma once

#include <fmt/format.h>

#include "tourney/arms/auto.hpp"
#include "tourney/arms/auto_engine.hpp"
#include "tourney/retrieval/prior.hpp"

namespace tourney::detail {

TOURNEY_ENTRY void describe_auto(arm_setup& setup, auto_options const& options) {
  auto const& [weights, noise, spread, prior_configs, steps] = options.process;
  auto const text = [](belief prior) { return fmt::format("{}±{}", prior.mean, prior.deviation); };
  setup.describe("auto weights", weights.choice, weights.magnitude, weights.identity,
                 weights.power_of_two, weights.product);
  setup.describe("auto process", noise, spread, prior_configs, steps);
  setup.describe("auto trends", text(options.odd_size), text(options.extreme_value),
                 text(options.lopsided));
  auto const& transfer = options.transfer;
  setup.describe("auto transfer", text(transfer.trust), transfer.first_leeway, transfer.leeway,
                 transfer.speed_unit, transfer.settled_after, transfer.patience,
                 transfer.rules_of_thumb);
  setup.describe("auto scores", options.speed_share, options.failure_quantile, options.remembered,
                 options.margin);
  setup.describe("auto start", options.neighbours, options.hints_each, options.seeds_each,
                 options.initial_configs, options.initial_candidates);
  setup.describe("auto candidates", options.parents, options.random_candidates, options.shortlist,
                 options.climbers, options.values_per_knob, options.joint_moves);
}

inline void search_from(run& current, transfer_model const& past, auto_options const& options) {
  if (past.sources() > 0) current.state().notes.decision = "RetrievalSeededSearch";
  current.begin_stage("auto_initial");
  current.propose_default();
  auto_engine(current, past, options).search();
}

TOURNEY_ENTRY void search_automatically(run& current, std::optional<retrieval> found,
                                        auto_options const& options) {
  if (!found) return search_from(current, {}, options);
  auto& near = found->neighbours;
  near.resize(std::min(near.size(), options.neighbours));
  for (auto& one : near) one.hints.resize(std::min(one.hints.size(), options.hints_each));
  current.propose_hints(*found, options.seeds_each);
  search_from(current, {current.space(), sources_of(current.space(), near)}, options);
}

TOURNEY_ENTRY void search_from_prior(run& current, prior const& given, std::size_t most,
                                     auto_options const& options) {
  auto const offered = given.offer_for(current.workload(), most);
  auto& notes = current.state().notes;
  notes.tier = offered->model.sources() > 0 ? 1 : 2;
  for (auto const& source : offered->sources) notes.neighbours.push_back(source.id);
  search_from(current, offered->model, options);
}

}  // namespace tourney::detail
