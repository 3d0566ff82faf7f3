#pragma once

#include <string>
#include <vector>

#include "tourney/analysis/choice_of_statistics.hpp"
#include "tourney/records/run_record.hpp"
#include "tourney/support/files.hpp"

namespace tourney::detail {

struct analysis_options {
  std::vector<std::string> arms{};  ///< Those to keep, in this order; all if empty.
  fs::path reference{};             ///< Another study, whose contrasts are set beside ours.
  std::vector<statistics> known{};  ///< The program's own, besides the shipped ones.
  statistics_names asked{};
};

/// Publishes the tables and the report of docs/analysis.md into `out`, and gives a summary for the
/// terminal. The same input gives the same bytes.
TOURNEY_ENTRY std::string analyze(study_results const& results, fs::path const& out,
                                  analysis_options const& options = {});

/// The same for a campaign folder, a per_run.csv, or a folder that holds one.
TOURNEY_ENTRY std::string analyze_path(fs::path const& path, fs::path const& out,
                                       analysis_options const& options = {});

}  // namespace tourney::detail

#ifndef TOURNEY_PRECOMPILED
#include "tourney/analysis/analyze.ipp"
#endif
