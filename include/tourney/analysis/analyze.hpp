#pragma once

#include <string>
#include <vector>

#include "tourney/analysis/options.hpp"
#include "tourney/support/files.hpp"

namespace tourney::detail {

struct campaign_analysis {
  std::string summary;  ///< For the terminal.
  /// A few failed runs are a finding. This names a workload or an arm without one good run, if any.
  std::string lack_of_winners;
};

/// Publishes the tables and the report of docs/analysis.md into `out`. The same input gives the
/// same bytes. The campaign may be running.
TOURNEY_ENTRY campaign_analysis analyze_campaign(fs::path const& folder, fs::path const& out,
                                                 analysis_options const& options = {});

/// The same for a campaign folder, a per_run.csv, or a folder that holds one. Gives the summary.
TOURNEY_ENTRY std::string analyze_path(fs::path const& path, fs::path const& out,
                                       analysis_options const& options = {});

/// Throws what an analysis of these arms into `out` would throw about its reference.
TOURNEY_ENTRY void require_comparable(fs::path const& reference,
                                      std::vector<std::string> const& arms, fs::path const& out);

}  // namespace tourney::detail

#ifndef TOURNEY_PRECOMPILED
#include "tourney/analysis/analyze.ipp"
#endif
