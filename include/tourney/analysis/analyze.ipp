#pragma once

#include "tourney/analysis/analyze.hpp"
#include "tourney/analysis/destination.hpp"
#include "tourney/analysis/report/manuscript.hpp"
#include "tourney/analysis/report/report.hpp"
#include "tourney/analysis/report/terminal.hpp"
#include "tourney/analysis/sources.hpp"
#include "tourney/analysis/tables.hpp"

namespace tourney::detail {
namespace analysis {

inline std::string lack_of_winners(run_grid const& grid) {
  for (auto const key : {&run_row::workload, &run_row::arm}) {
    std::map<std::string, bool> has_winner;
    for (auto const& row : grid.rows()) has_winner[row.*key] |= row.correct;
    for (auto const& row : grid.rows()) {
      if (has_winner[row.*key]) continue;
      return fmt::format("no run of {} has a correct winner: {}", row.*key, row.message);
    }
  }
  return {};
}

/// `read(trajectories)` gives the runs.
template <class Read>
campaign_analysis analyze_runs(Read const& read, statistics const& method, fs::path const& out,
                               analysis_options const& options) {
  std::optional<run_rows> reference;
  if (!options.reference.empty()) reference = read_reference(options.reference, out);
  trajectory_table trajectories(out);
  auto found = examine(read(trajectories), method, options);
  if (reference) {
    found.replications =
        replicate(found.grid.arms(), found.contrasts, std::move(*reference), found.method);
  }
  publish_tables(found, out);
  trajectories.finish();
  reporting::publish_manuscript_tables(found, out);
  reporting::publish_report(found, out);
  return {reporting::terminal_summary(found), lack_of_winners(found.grid)};
}

}  // namespace analysis

TOURNEY_ENTRY campaign_analysis analyze_campaign(fs::path const& folder, fs::path const& out,
                                                 analysis_options const& options) {
  using namespace analysis;
  campaign_records stored(folder);
  auto const shown = chosen_arms({.arms = stored.plan().arms}, options.arms);
  require_few_workloads(stored.plan().workloads.size());
  auto const read = [&](trajectory_table& table) { return read_campaign(stored, shown, &table); };
  return analyze_runs(
      read, choose_statistics(options.known, options.asked, &stored.plan().controls), out, options);
}

TOURNEY_ENTRY std::string analyze_path(fs::path const& path, fs::path const& out,
                                       analysis_options const& options) {
  using namespace analysis;
  auto const file = per_run_file_of(path, out);
  require_own_analysis(out);
  if (file.empty()) return analyze_campaign(path, out, options).summary;
  run_rows study = read_table(file);
  std::error_code absent;
  bool const has_manifest = fs::exists(path / manifest::file_name, absent);
  if (has_manifest) {
    manifest const plan = read_manifest(path);
    study.controls = plan.controls;
    study.arms = plan.arms;
    for (auto& note : notes_on_growth(plan)) study.notes.push_back(std::move(note));
  }
  if (file != path) add_trajectories(study, file.parent_path());
  auto const method =
      choose_statistics(options.known, options.asked, has_manifest ? &study.controls : nullptr);
  auto const read = [&](trajectory_table& /*stays_empty*/) { return std::move(study); };
  return analyze_runs(read, method, out, options).summary;
}

TOURNEY_ENTRY void require_comparable(fs::path const& reference,
                                      std::vector<std::string> const& arms, fs::path const& out) {
  analysis::reference_arms(arms, analysis::read_reference(reference, out));
}

}  // namespace tourney::detail
