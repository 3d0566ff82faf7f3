#pragma once

// From a path to rows.

#include <algorithm>
#include <string>
#include <vector>

#include "tourney/analysis/per_run_file.hpp"
#include "tourney/analysis/trajectories.hpp"
#include "tourney/records/campaign_records.hpp"

namespace tourney::detail::analysis {

/// The per_run.csv that `path` stands for; empty if it is a campaign's folder with its records.
inline fs::path per_run_file_of(fs::path const& path, fs::path const& out) {
  std::error_code absent;
  auto file = fs::is_directory(path, absent) ? path / "per_run.csv" : path;
  // A campaign that is published keeps its tables, but not its records.
  if (fs::exists(path / "analysis/per_run.csv", absent) && !fs::exists(path / "runs", absent)) {
    file = path / "analysis/per_run.csv";
  }
  if (file != path && !fs::exists(file, absent)) return {};
  if (fs::equivalent(file, out / "per_run.csv", absent)) {
    throw error(
        fmt::format("the tables would overwrite {}; choose another --out folder", file.string()));
  }
  return file;
}

inline run_rows read_table(fs::path const& file) {
  auto study = read_per_run(file);
  if (study.rows.empty()) throw error(file.string() + " has a header but no runs");
  return study;
}

/// A row for each finished run. Those of the `shown` arms also pass through `trajectories`, in the
/// order of the tables.
inline run_rows read_campaign(campaign_records& stored, std::vector<std::string> const& shown = {},
                              trajectory_table* trajectories = nullptr) {
  study_results const outline = outline_of(stored.plan());
  auto workloads = stored.plan().workload_ids();
  std::sort(workloads.begin(), workloads.end());
  auto arms = outline.arms;
  std::stable_sort(arms.begin(), arms.end(), [&](auto const& a, auto const& b) {
    return index_of(shown, a) < index_of(shown, b);
  });
  run_rows study{.arms = outline.arms,
                 .planned_runs = outline.planned_runs,
                 .notes = notes_on_growth(stored.plan()),
                 .controls = outline.controls};
  study.rows.reserve(outline.planned_runs);
  stored.for_each_run(workloads, arms, [&](run_record const& record) {
    study.rows.push_back(row_of(record, outline));
    if (index_of(shown, record.arm) < shown.size()) trajectories->add(record);
  });
  return study;
}

inline run_rows read_reference(fs::path const& path, fs::path const& out) {
  if (auto const file = per_run_file_of(path, out); !file.empty()) return read_table(file);
  campaign_records stored(path);
  return read_campaign(stored);
}

}  // namespace tourney::detail::analysis
