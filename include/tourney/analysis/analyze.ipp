#pragma once

#include "tourney/analysis/analyze.hpp"
#include "tourney/analysis/per_run_file.hpp"
#include "tourney/analysis/report/report.hpp"
#include "tourney/analysis/report/terminal.hpp"
#include "tourney/analysis/tables.hpp"
#include "tourney/records/campaign_folder.hpp"
#include "tourney/records/manifest.hpp"

namespace tourney::detail {
namespace analysis {

/// A campaign's rows refer to its records, which are put into `records`.
inline run_rows load_rows(fs::path const& path, fs::path const& out, study_results& records) {
  std::error_code absent;
  auto file = fs::is_directory(path, absent) ? path / "per_run.csv" : path;
  // A campaign that is published keeps its tables, but not its records.
  if (fs::exists(path / "analysis/per_run.csv", absent) && !fs::exists(path / "runs", absent)) {
    file = path / "analysis/per_run.csv";
  }
  if (file != path && !fs::exists(file, absent)) return rows_of(records = load_campaign(path));
  if (fs::equivalent(file, out / "per_run.csv", absent)) {
    throw error(
        fmt::format("the tables would overwrite {}; choose another --out folder", file.string()));
  }
  auto study = read_per_run(file);
  if (study.rows.empty()) throw error(file.string() + " has a header but no runs");
  return study;
}

inline std::string analyze_rows(run_rows study, fs::path const& out,
                                analysis_options const& options,
                                std::map<std::string, std::string> const* recorded) {
  auto found = examine(std::move(study), options.arms,
                       choose_statistics(options.known, options.asked, recorded));
  if (!options.reference.empty()) {
    study_results records;
    found.replications = replicate(found.grid.arms(), found.contrasts,
                                   load_rows(options.reference, out, records), found.method);
  }
  publish_tables(found, out);
  reporting::publish_report(found, out);
  return reporting::terminal_summary(found);
}

}  // namespace analysis

TOURNEY_ENTRY std::string analyze(study_results const& results, fs::path const& out,
                                  analysis_options const& options) {
  return analysis::analyze_rows(analysis::rows_of(results), out, options, &results.controls);
}

TOURNEY_ENTRY std::string analyze_path(fs::path const& path, fs::path const& out,
                                       analysis_options const& options) {
  study_results records;
  auto rows = analysis::load_rows(path, out, records);
  std::error_code absent;
  bool const has_manifest = fs::exists(path / manifest::file_name, absent);
  if (has_manifest) records.controls = read_manifest(path).controls;
  return analysis::analyze_rows(std::move(rows), out, options,
                                has_manifest ? &records.controls : nullptr);
}

}  // namespace tourney::detail
