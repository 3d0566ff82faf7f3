#pragma once

#include <string>
#include <string_view>
#include <utility>

#include "tourney/support/output_guard.hpp"

namespace tourney::detail::analysis {

inline constexpr std::string_view manuscript_mark = "Written by a tourney analysis.";

/// In a folder that holds no report of ours, a file that has the name of a table or a figure is the
/// user's own, even if it has the same columns.
inline void require_own_analysis(fs::path const& out) {
  require_own_output(out / "report.html", "a report that tourney wrote",
                     [](std::string_view bytes) {
                       return bytes.find("<title>tourney report</title>") != std::string_view::npos;
                     });
  // A report of an earlier release says nothing of these.
  for (auto const& own : {std::pair<char const*, std::string_view>{"tables.md", manuscript_mark},
                          {"tables.tex", manuscript_mark},
                          {"equivalence.csv", "margin_pct,equivalence_p"},
                          {"planned.csv", "denominator_arm,fixed_in_manifest"},
                          {"progress.csv", "effort_unit,arm"},
                          {"affordable_wait.csv", "llm_arm,rival_arm"}}) {
    require_own_output(out / own.first, "part of an analysis", [&](std::string_view bytes) {
      return bytes.find(own.second) != std::string_view::npos;
    });
  }
  if (fs::exists(out / "report.html")) return;
  auto const require_free = [](fs::path const& path) {
    require_own_output(path, "part of an analysis",
                       [](std::string_view /*bytes*/) { return false; });
  };
  for (std::string const table : {"per_run", "per_kernel_arm", "per_arm_summary", "reliability",
                                  "cost", "aggregate_statistics", "per_family", "retrieval",
                                  "payoff", "equal_budget", "replication", "trajectory_long"}) {
    require_free(out / (table + ".csv"));
  }
  for (std::string const figure :
       {"latency", "readiness", "equal_budget_small", "equal_budget_large", "per_family",
        "without_family", "retrieval", "replication_latency", "replication_readiness", "frontier",
        "progress_attempts", "progress_seconds", "regret"}) {
    require_free(out / "figures" / (figure + ".svg"));
  }
}

}  // namespace tourney::detail::analysis
