#pragma once

#include "tourney/cli/tune.hpp"
#include "tourney/tune/tuner.hpp"

namespace tourney::detail {

TOURNEY_ENTRY std::vector<tuned> tune_all(study_definition const& study,
                                          std::vector<std::string> const& workloads,
                                          tune_options const& options,
                                          std::string const& objective) {
  tuning_session session(study, {.workloads = workloads, .preload = false, .objective = objective},
                         options, {});
  std::vector<tuned> results;
  for (auto const& subject : session.workloads()) results.push_back(session.tune(subject));
  return results;
}

}  // namespace tourney::detail
