#pragma once

#include <map>
#include <tuple>
#include <vector>
#include "tourney/analysis/run_row.hpp"
#include "tourney/analysis/table_file.hpp"

namespace tourney::detail::analysis {

/// trajectory_long.csv, with a row per attempt. It is written while the records are read, because
/// nothing else needs all of a ledger.
class trajectory_table {
 public:
  explicit trajectory_table(fs::path const& out) : file_(out / "trajectory_long.csv") {
    file_.add(columns, run_record{}, attempt_record{}, 0, number());
  }

  void add(run_record const& record) {
    number best_us;
    int attempt = 0;
    for (auto const& line : record.attempts) {
      if (line.us && (!best_us || line.us < best_us)) best_us = line.us;
      file_.add(columns, record, line, ++attempt, best_us);
    }
  }

  void finish() { file_.finish(); }

 private:
  static void columns(csv_writer& cell, run_record const& record, attempt_record const& line,
                      int attempt, number best_us) {
    cell("workload", record.workload);
    cell("arm", record.arm);
    cell("repetition", record.repetition);
    cell("attempt", attempt);
    cell("stage", line.stage);
    cell("outcome", name_of(line.outcome));
    cell("latency_ms", milliseconds(line.us));
    cell("best_so_far_ms", milliseconds(best_us));
    cell("elapsed_seconds", record.readiness_seconds ? line.at_seconds : number());
    cell("llm_wait_missing", record.notes.llm_wait_missing);
  }

  table_file file_;
};

/// Gives the rows their ledgers from such a table. It must hold all the attempts of each.
inline void add_trajectories(std::vector<run_row>& rows, csv_table const& table) {
  auto const column = [&](char const* name) { return table.column(name).value(); };
  std::size_t const workload = column("workload");
  std::size_t const arm = column("arm");
  std::size_t const repetition = column("repetition");
  std::size_t const attempt = column("attempt");
  std::size_t const latency = column("latency_ms");
  std::size_t const seconds = column("elapsed_seconds");
  std::map<std::tuple<std::string_view, std::string_view, number>, std::map<number, std::size_t>>
      ledgers;
  for (std::size_t at = 0; at < table.rows(); ++at)
    ledgers[{table.text(at, workload), table.text(at, arm), table.number(at, repetition)}]
           [table.number(at, attempt)] = at;
  for (auto const& row : rows) {
    auto const lines = ledgers[{row.workload, row.arm, row.repetition}].size();
    if (row.attempted == static_cast<double>(lines)) continue;
    throw error(fmt::format(
        "it has {} attempts of {:.60} on {:.60}, where per_run.csv counts another number", lines,
        row.arm, row.workload));
  }
  for (auto& row : rows) {
    int place = 0;
    for (auto const& [unused, at] : ledgers[{row.workload, row.arm, row.repetition}])
      note_attempt(row, ++place, table.number(at, seconds).value_or(0), table.number(at, latency));
  }
}

/// From the table in that folder, packed or not, if there is one. One that cannot serve is noted.
inline void add_trajectories(run_rows& study, fs::path const& folder) {
  fs::path path = folder / "trajectory_long.csv";
  if (!fs::exists(path)) path += ".gz";
  if (!fs::exists(path)) return;
  try {
    auto const table = csv_table::read(
        path, {"workload", "arm", "repetition", "attempt", "latency_ms", "elapsed_seconds"});
    if (table.rows() > 0) add_trajectories(study.rows, table);
  } catch (error const& cause) {
    study.notes.push_back(
        fmt::format("Curves and equal budgets are left out, since {} cannot serve: {}.",
                    path.filename().string(), cause.what()));
  }
}

}  // namespace tourney::detail::analysis
