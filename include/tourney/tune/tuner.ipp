#pragma once

#include "tourney/tune/tune.hpp"
#include "tourney/tune/tuner.hpp"

namespace tourney::detail {

TOURNEY_ENTRY std::vector<tuned> tune_all(study_definition const& study,
                                          std::vector<std::string> const& workloads,
                                          tune_options const& options,
                                          std::string const& objective) {
  resource_options const resources{{.folder = options.corpus, .own_embedder = study.embedder},
                                   {.replies = options.replies, .online = options.online},
                                   options.priors};
  auto const session =
      start_tuning(study, {.workloads = workloads, .objective = objective}, options, resources);
  std::vector<tuned> results;
  results.reserve(session.venues.size());
  for (auto const& place : session.venues) results.push_back(session.tune(place));
  return results;
}

}  // namespace tourney::detail
