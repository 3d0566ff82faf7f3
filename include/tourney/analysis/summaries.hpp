#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "tourney/analysis/grid.hpp"

namespace tourney::detail::analysis {

/// Counts over runs. A total is unknown as soon as one of its parts is.
struct tally {
  int runs = 0;
  int correct = 0;  ///< The runs that count. The next four are the rest.
  int incorrect = 0;
  int untimed = 0;  ///< Correct, but without a positive latency.
  int censored = 0;
  int failed = 0;
  int treated = 0;
  int counted_untreated = 0;  ///< Known to be untreated: a file need not say.
  bool retrieves = false;
  bool llm_wait_missing = false;
  number requests, input_tokens, output_tokens, truncated_replies, unusable_replies;
  attempt_counts outcomes;

  void add(run_row const& row) {
    auto const sum = [first = runs++ == 0](number& total, number part) {
      total = part && (first || total) ? total.value_or(0) + *part : number();
    };
    if (row.status != "completed") {
      ++(row.status == "censored" ? censored : failed);
    } else {
      ++(row.counts() ? correct : row.correct ? untimed : incorrect);
    }
    treated += row.treated() ? 1 : 0;
    counted_untreated += row.counts() && row.decision == "BaselineSearch" ? 1 : 0;
    retrieves = retrieves || row.tier || row.treated();
    llm_wait_missing = llm_wait_missing || row.llm_wait_missing;
    number const unasked = row.requests == 0.0 ? 0.0 : number();
    sum(requests, row.requests);
    sum(input_tokens, row.input_tokens ? row.input_tokens : unasked);
    sum(output_tokens, row.output_tokens ? row.output_tokens : unasked);
    sum(truncated_replies, row.truncated_replies);
    sum(unusable_replies, row.unusable_replies);
    for (std::size_t at = 0; at < outcomes.size(); ++at) sum(outcomes[at], row.outcomes[at]);
  }

  /// It retrieves, but found nothing in any run that counts.
  [[nodiscard]] bool never_treated() const {
    return retrieves && correct > 0 && counted_untreated == correct;
  }

  [[nodiscard]] number tokens() const {
    return input_tokens && output_tokens ? *input_tokens + *output_tokens : number();
  }
};

/// An arm on one workload, by medians over the runs that count; or on all, by geometric means of
/// those medians.
struct summary : tally {
  std::string workload, arm;
  number latency_ms, readiness_seconds, attempts, distinct_configs;
  number best_seen_ms, optimum_ms;
  number over_best_seen, over_optimum, over_first_arm, over_lfbo;  ///< Ratios of latency.
  int valid_workloads = 0;                                         ///< With a run that counts.
  int reliable_workloads = 0;  ///< Where at least three in five runs count.
};

inline number ratio_of(number a, number b) { return a && b ? *a / *b : number(); }

template <class Figure>
std::vector<double> counted(std::span<run_row const> runs, Figure const& figure) {
  return known(runs, [&](run_row const& row) {
    return row.counts() ? number(std::invoke(figure, row)) : number();
  });
}

/// One summary per arm.
inline std::vector<summary> summarise_workload(run_grid const& grid, std::size_t workload) {
  std::vector<summary> cells(grid.arms().size());
  number best_seen;
  number optimum;
  auto const lower = [](number& best, number time) {
    if (time && (!best || time < best)) best = time;
  };
  for (std::size_t arm = 0; arm < cells.size(); ++arm) {
    auto const runs = grid.runs(workload, arm);
    summary& cell = cells[arm];
    for (auto const& row : runs) {
      cell.add(row);
      lower(best_seen, row.counts() ? row.latency() : number());
      lower(optimum, run_row::plausible(row.optimum_ms));
    }
    cell.workload = grid.workloads()[workload];
    cell.arm = grid.arms()[arm];
    cell.latency_ms = stats::median(counted(runs, &run_row::latency));
    cell.readiness_seconds = stats::median(counted(runs, &run_row::readiness));
    cell.attempts = stats::median(counted(runs, &run_row::attempted));
    cell.distinct_configs = stats::median(counted(runs, &run_row::distinct_configs));
  }
  std::size_t const lfbo = index_of(grid.arms(), "lfbo");
  for (auto& cell : cells) {
    cell.best_seen_ms = best_seen;
    cell.optimum_ms = optimum;
    cell.over_best_seen = ratio_of(cell.latency_ms, best_seen);
    cell.over_optimum = ratio_of(cell.latency_ms, optimum);
    cell.over_first_arm = ratio_of(cell.latency_ms, cells[0].latency_ms);
    if (lfbo < cells.size()) cell.over_lfbo = ratio_of(cell.latency_ms, cells[lfbo].latency_ms);
  }
  return cells;
}

/// By workload, then by arm.
using summary_grid = std::vector<std::vector<summary>>;

inline summary summarise_arm(run_grid const& grid, summary_grid const& cells, std::size_t arm) {
  auto const values = [&](number summary::*figure) {
    return known(cells, [&](auto const& workload) { return workload[arm].*figure; });
  };
  summary whole;
  whole.arm = grid.arms()[arm];
  for (std::size_t workload = 0; workload < cells.size(); ++workload) {
    for (auto const& row : grid.runs(workload, arm)) whole.add(row);
    summary const& cell = cells[workload][arm];
    whole.valid_workloads += cell.correct > 0 ? 1 : 0;
    whole.reliable_workloads += cell.correct > 0 && 5 * cell.correct >= 3 * cell.runs ? 1 : 0;
  }
  for (auto const figure :
       {&summary::latency_ms, &summary::readiness_seconds, &summary::over_best_seen,
        &summary::over_optimum, &summary::over_first_arm, &summary::over_lfbo}) {
    whole.*figure = stats::geometric_mean(values(figure));
  }
  for (auto const figure : {&summary::attempts, &summary::distinct_configs}) {
    whole.*figure = stats::median(values(figure));
  }
  return whole;
}

}  // namespace tourney::detail::analysis
