#pragma once

#include <fmt/format.h>

#include <algorithm>

#include "tourney/measure/code_digest.hpp"
#include "tourney/retrieval/corpus.hpp"
#include "tourney/retrieval/prior.hpp"
#include "tourney/study/lineup.hpp"

namespace tourney::detail {

inline bool uses_own_embedder(setup_state const& told, corpus_options const& options) {
  return options.own_embedder &&
         std::any_of(told.settings.begin(), told.settings.end(), [&](auto const& setting) {
           return setting.first.ends_with("corpus embedder") &&
                  setting.second == options.own_embedder->name();
         });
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
    arm_setup setup(
        {.past = entered.past, .models = entered.desk, .given_prior = entered.given_prior});
    try {
      entered.entrants.push_back({entry.name, entry.salt, entry.bind(setup)});
    } catch (error const& lack) {
      throw error(fmt::format("the arm {}: {}", entry.name, lack.what()));
    }
    for (auto const& [name, value] : setup.state().settings) {
      entered.controls[fmt::format("{} of {}", name, entry.name)] = value;
    }
    if (!entry.shipped || uses_own_embedder(setup.state(), resources.corpus)) {
      // No family has this name, so the digest is that of all the study's code.
      entered.controls["arm code of " + entry.name] = code_digest("*");
    }
    for (auto& check : setup.state().preflight) entered.preflight.push_back(std::move(check));
  }
  return entered;
}

}  // namespace tourney::detail
