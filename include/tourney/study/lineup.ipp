#pragma once

#include <fmt/format.h>

#include <algorithm>

#include "tourney/measure/code_digest.hpp"
#include "tourney/records/controls.hpp"
#include "tourney/retrieval/corpus.hpp"
#include "tourney/retrieval/prior.hpp"
#include "tourney/study/changed_corpus.hpp"
#include "tourney/study/lineup.hpp"

namespace tourney::detail {

inline bool uses_own_embedder(setup_state const& told, corpus_options const& options) {
  return options.own_embedder &&
         std::any_of(told.settings.begin(), told.settings.end(), [&](auto const& setting) {
           return setting.first.ends_with("corpus embedder") &&
                  setting.second == options.own_embedder->name();
         });
}

/// Offers the arm what the command line lets it see.
inline std::function<void(run&)> set_up(any_arm const& entry, lineup const& entered,
                                        arm_setup& setup) {
  auto const [no_corpus, placebo, neighbours] = entry.changes;
  auto& offered = setup.state();
  offered.models = entered.desk;
  offered.neighbours = neighbours;
  if (!no_corpus) offered.past = entered.past;
  if (!no_corpus) offered.given_prior = entered.given_prior;
  if (!entry.origin.empty()) setup.describe("origin", entry.origin);
  if (!no_corpus && !placebo && neighbours == 0) return entry.bind(setup);

  if (!entered.past)
    throw error("that setting would change nothing, since there is no --corpus or --prior");
  if (!no_corpus)
    offered.past = std::make_shared<changed_corpus>(setup.use_corpus(), entry.changes);
  // A prior is taken whole, and not through lookups. Of a placebo, the arm gets only those.
  if (placebo) offered.given_prior = nullptr;
  offered.asked_for_past = false;
  auto search = entry.bind(setup);
  if (!offered.asked_for_past)
    throw error("it uses no past results, so that setting would change nothing");
  return search;
}

TOURNEY_ENTRY void lineup::expect(std::vector<venue> const& venues, int repetitions) const {
  for (auto const& place : venues) {
    if (given_prior && place.where.measurer && place.where.time == timekeeping::replayed) {
      given_prior->withhold_copies(place.subject, *place.where.measurer);
    }
  }
  for (auto const& check : preflight) {
    for (auto const& place : venues) {
      for (int at = 1; at <= repetitions; ++at) check(place.subject, at);
    }
  }
}

TOURNEY_ENTRY lineup enter_arms(std::vector<any_arm> const& chosen, budget limits,
                                resource_options const& resources) {
  lineup entered;
  entered.past = open_corpus(resources.corpus);
  entered.given_prior = open_prior(resources.priors, resources.corpus.in_study, entered.past);
  if (entered.given_prior) entered.past = entered.given_prior;
  entered.desk = std::make_shared<model_desk>(resources.models);
  for (auto const& entry : chosen) {
    if (entry.attempts > limits.attempts) {
      throw error(fmt::format("the arm {} needs {} attempts; raise --attempts, or leave it out",
                              entry.name, entry.attempts));
    }
    arm_setup setup;
    try {
      entered.entrants.push_back({entry.name, entry.salt, set_up(entry, entered, setup)});
    } catch (error const& lack) {
      throw error(fmt::format("the arm {}: {}", entry.name, lack.what()));
    }
    for (auto const& [name, value] : setup.state().settings) {
      entered.controls[fmt::format("{} of {}", name, entry.name)] = value;
    }
    if (!entry.shipped || uses_own_embedder(setup.state(), resources.corpus)) {
      // No family has this name, so the digest is that of all the study's code.
      entered.controls[arm_code_control + entry.name] = code_digest("*");
    }
    for (auto& check : setup.state().preflight) entered.preflight.push_back(std::move(check));
  }
  return entered;
}

}  // namespace tourney::detail
