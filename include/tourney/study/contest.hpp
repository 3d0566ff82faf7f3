#pragma once

// From a study and its options to a campaign.

#include <optional>
#include <string>
#include <vector>

#include "tourney/study/campaign.hpp"

namespace tourney::detail {

struct contest_options {
  std::vector<std::string> arms{};
  budget limits{};
  int repetitions = 5;
  resource_options resources{};
  fs::path out{};
  sitting part{};
  std::uint64_t first_seed = usual_seed;
  std::optional<double> margin_percent{};  ///< Of equivalence.
  std::vector<std::string> contrasts{};    ///< Planned ones, from `spelled_pairs`.
};

/// Finds whatever is missing, then runs or resumes the campaign in `options.out`.
TOURNEY_ENTRY void hold_contest(study_definition const& study, std::vector<venue> venues,
                                contest_options const& options);

/// Writes that campaign's first-round prompts to the file `options.out`, and gives their number.
TOURNEY_ENTRY std::size_t write_prompts(study_definition const& study,
                                        std::vector<venue> const& venues,
                                        contest_options const& options);

}  // namespace tourney::detail

#ifndef TOURNEY_PRECOMPILED
#include "tourney/study/contest.ipp"
#endif
