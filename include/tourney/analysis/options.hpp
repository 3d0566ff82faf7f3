#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tourney/analysis/choice_of_statistics.hpp"
#include "tourney/support/files.hpp"

namespace tourney::detail {

struct analysis_options {
  std::vector<std::string> arms{};  ///< Those to keep, in this order; all if empty.
  fs::path reference{};             ///< Another study, whose contrasts are set beside ours.
  std::vector<statistics> known{};  ///< The program's own, besides the shipped ones.
  statistics_names asked{};
  std::optional<double> margin_percent{};  ///< Of equivalence, in place of the campaign's.
  std::vector<std::string> contrasts{};    ///< Planned ones as "A/B", likewise.
};

}  // namespace tourney::detail
