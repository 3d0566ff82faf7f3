#pragma once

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

}  // namespace tourney::detail::analysis
