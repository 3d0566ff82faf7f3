#pragma once

#include <string>
#include <vector>

#include "tourney/analysis/findings.hpp"
#include "tourney/analysis/table_file.hpp"

namespace tourney::detail::analysis {

inline number percent_over(number ratio) { return ratio ? 100 * (*ratio - 1) : number(); }

inline void cost_columns(csv_writer& cell, summary const& arm) {
  cell("provider_requests_total", arm.requests);
  cell("input_tokens_total", arm.input_tokens);
  cell("output_tokens_total", arm.output_tokens);
}

inline void pair_columns(csv_writer& cell, contrast const& pair) {
  cell("outcome", pair.outcome);
  cell("numerator_arm", pair.numerator);
  cell("denominator_arm", pair.denominator);
}

/// All but the corrected p, which not every effect has.
inline void effect_columns(csv_writer& cell, statistics const& method, std::string const& prefix,
                           stats::effect const& found, std::string const& units = "kernels") {
  cell(prefix + "geometric_mean_ratio", found.ratio);
  cell(prefix + "ci_low", found.low);
  cell(prefix + "ci_high", found.high);
  cell(prefix + units, found.units);
  cell(prefix + folded_name(method.test.name) + "_p", found.p);
  cell(prefix + "rank_biserial", found.rank_biserial);
  cell(prefix + "wins", found.wins);
  cell(prefix + "ties", found.ties);
  cell(prefix + "losses", found.losses);
}

inline void contrast_columns(csv_writer& cell, statistics const& method, std::string const& prefix,
                             contrast const& pair, std::optional<int> blocks = {}) {
  std::string const corrected = folded_name(method.correction.name) + "_p";
  effect_columns(cell, method, prefix, pair.by_workload);
  cell(prefix + "matched_blocks", pair.matched_blocks);
  if (blocks) {
    cell("total_blocks", *blocks);
    cell("joint_success_coverage", ratio_of(pair.matched_blocks, *blocks));
  }
  cell(prefix + corrected, pair.by_workload.corrected_p);
  effect_columns(cell, method, prefix + "family_", pair.by_family, "count");
  cell(prefix + "family_" + corrected, pair.by_family.corrected_p);
  cell(prefix + "llm_wait_missing", pair.llm_wait_missing);
}

inline void per_kernel_arm_columns(csv_writer& cell, summary const& row) {
  cell("workload", row.workload);
  cell("arm", row.arm);
  cell("n_runs", row.runs);
  cell("n_correct", row.correct);
  cell("n_censored", row.censored);
  cell("n_failed", row.failed);
  cell("median_selected_latency_ms", row.latency_ms);
  cell("bounded_oracle_ms", row.best_seen_ms);
  cell("regret_pct", percent_over(row.over_best_seen));
  cell("regret_vs_lfbo_pct", percent_over(row.over_lfbo));
  cell("median_readiness_seconds", row.readiness_seconds);
  cell("median_attempts", row.attempts);
  cell("input_tokens_total", row.input_tokens);
  cell("output_tokens_total", row.output_tokens);
  cell("provider_requests", ratio_of(row.requests, row.runs));
  cell("regret_vs_first_arm_pct", percent_over(row.over_first_arm));
  cell("optimum_ms", row.optimum_ms);
  cell("regret_vs_optimum_pct", percent_over(row.over_optimum));
  cell("median_distinct_configs", row.distinct_configs);
  cell("n_treated", row.treated);
  cell("llm_wait_missing", row.llm_wait_missing);
}

inline void per_arm_columns(csv_writer& cell, summary const& arm) {
  cell("arm", arm.arm);
  cell("kernels_valid", arm.valid_workloads);
  cell("geomean_selected_latency_ms", arm.latency_ms);
  cell("geomean_readiness_seconds", arm.readiness_seconds);
  cell("geomean_regret_pct", percent_over(arm.over_best_seen));
  cell("geomean_regret_vs_lfbo_pct", percent_over(arm.over_lfbo));
  cell("median_attempts", arm.attempts);
  cost_columns(cell, arm);
  cell("geomean_regret_vs_first_arm_pct", percent_over(arm.over_first_arm));
  cell("geomean_regret_vs_optimum_pct", percent_over(arm.over_optimum));
  cell("median_distinct_configs", arm.distinct_configs);
  cell("llm_wait_missing", arm.llm_wait_missing);
}

inline void reliability_columns(csv_writer& cell, summary const& arm) {
  cell("arm", arm.arm);
  cell("runs", arm.runs);
  cell("correct", arm.correct);
  cell("censored", arm.censored);
  cell("failed", arm.failed);
  cell("kernels_3of5", arm.reliable_workloads);
  cell("incorrect", arm.incorrect);
  cell("untimed", arm.untimed);
  outcome_columns(cell, arm.outcomes);
  cell("truncated_replies", arm.truncated_replies);
  cell("unusable_replies", arm.unusable_replies);
}

inline void family_columns(csv_writer& cell, family_effect const& row) {
  cell("numerator_arm", row.numerator);
  cell("denominator_arm", row.denominator);
  cell("family", row.family);
  cell("kernels", row.within.units);
  cell("geometric_mean_ratio", row.within.ratio);
  cell("ratio_without_family", row.ratio_without);
}

inline void retrieval_columns(csv_writer& cell, statistics const& method,
                              retrieval_effect const& row) {
  cell("arm", row.arm);
  cell("control_arm", row.control);
  cell("runs", row.runs);
  cell("treated_runs", row.treated_runs);
  effect_columns(cell, method, "treated_", row.treated);
  effect_columns(cell, method, "untreated_", row.untreated);
}

inline void payoff_columns(csv_writer& cell, payoff const& row) {
  cell("longer_arm", row.longer);
  cell("shorter_arm", row.shorter);
  cell("kernels", row.workloads);
  cell("paying_kernels", row.paying_workloads);
  cell("median_launches", row.launches);
  cell("beyond_noise", row.clear);
  cell("llm_wait_missing", row.llm_wait_missing);
}

inline void likeness_columns(csv_writer& cell, statistics const& method, std::string const& prefix,
                             likeness const& found) {
  cell(prefix + "equivalence_p", found.p);
  cell(prefix + folded_name(method.correction.name) + "_p", found.corrected_p);
  cell(prefix + "equivalent", found.shown);
  cell(prefix + "detectable_pct", percent_over(found.detectable));
}

inline void publish_curves(findings const& found, fs::path const& path) {
  auto const columns = [](csv_writer& cell, std::string const& unit, std::string const& arm,
                          curve_point const& at) {
    cell("effort_unit", unit);
    cell("arm", arm);
    cell("effort", number(at.spent));
    cell("regret_pct", percent_over(at.ratio));
    cell("band_low_pct", percent_over(at.low));
    cell("band_high_pct", percent_over(at.high));
  };
  table_file table(path);
  table.add(columns, "", "", curve_point{});
  for (std::size_t timed = 0; timed < 2; ++timed) {
    for (std::size_t arm = 0; arm < found.arms.size(); ++arm) {
      for (auto const& at : found.curves[timed][arm])
        table.add(columns, timed == 1 ? "seconds" : "attempts", found.arms[arm].arm, at);
    }
  }
  table.finish();
}

/// Calls `columns(writer, row)` for each row of `rows_of(group)`, for each of `groups`.
template <class Row, class Groups, class Rows, class Columns>
void publish_table(fs::path const& path, Groups const& groups, Rows const& rows_of,
                   Columns const& columns) {
  table_file table(path);
  table.add(columns, Row{});
  for (auto const& group : groups) {
    for (Row const& row : rows_of(group)) table.add(columns, row);
  }
  table.finish();
}

/// A table with nothing to show keeps its header, so that no older one stays in its place.
inline void publish_tables(findings const& found, fs::path const& out) {
  auto const save = [&]<class Row>(char const* name, std::vector<Row> const& rows,
                                   auto const& columns) {
    publish_table<Row>(out / name, std::span(&rows, 1), std::identity(), columns);
  };
  auto const& mode = found.grid.rows().front().mode;
  save("per_run.csv", found.grid.rows(), per_run_columns);
  publish_table<summary>(out / "per_kernel_arm.csv", found.cells, std::identity(),
                         per_kernel_arm_columns);
  save("per_arm_summary.csv", found.arms, [&](csv_writer& cell, summary const& arm) {
    per_arm_columns(cell, arm);
    cell("mode", mode);
  });
  save("reliability.csv", found.arms, reliability_columns);
  save("cost.csv", found.arms, [](csv_writer& cell, summary const& arm) {
    cell("arm", arm.arm);
    cost_columns(cell, arm);
  });
  save("aggregate_statistics.csv", found.contrasts, [&](csv_writer& cell, contrast const& pair) {
    pair_columns(cell, pair);
    cell("baseline_display", pair.denominator == found.grid.arms().front());
    contrast_columns(cell, found.method, "", pair, found.grid.blocks());
    cell("mode", mode);
  });
  save("planned.csv", found.planned, [&](csv_writer& cell, contrast const& pair) {
    pair_columns(cell, pair);
    cell("fixed_in_manifest", found.planned_in_manifest);
    contrast_columns(cell, found.method, "", pair);
  });
  publish_table<family_effect>(
      out / "per_family.csv", found.latency(),
      [&](contrast const& pair) { return family_effects(found.grid, pair); }, family_columns);
  save("retrieval.csv", found.retrieval, [&](csv_writer& cell, retrieval_effect const& row) {
    retrieval_columns(cell, found.method, row);
  });
  save("payoff.csv", found.payoffs, payoff_columns);
  save("affordable_wait.csv", found.waits, [](csv_writer& cell, affordable_wait const& row) {
    cell("llm_arm", row.arm);
    cell("rival_arm", row.rival);
    cell("llm_arm_seconds", number(row.seconds));
    cell("rival_seconds", number(row.rival_seconds));
    cell("rival_catches_up", row.rival_catches_up);
    cell("affordable_wait_seconds", number(row.wait()));
  });
  save("equivalence.csv", found.equivalences, [&](csv_writer& cell, equivalence const& row) {
    pair_columns(cell, row.latency);
    cell("margin_pct", found.margin_percent);
    likeness_columns(cell, found.method, "", row.by_workload);
    likeness_columns(cell, found.method, "family_", row.by_family);
  });
  publish_curves(found, out / "progress.csv");
  std::vector<std::pair<double, contrast>> budgets;
  for (auto const& budget : found.budgets) {
    for (auto const& pair : budget.contrasts) budgets.emplace_back(budget.attempts, pair);
  }
  save("equal_budget.csv", budgets, [&](csv_writer& cell, auto const& row) {
    cell("attempts", row.first);
    pair_columns(cell, row.second);
    contrast_columns(cell, found.method, "", row.second);
  });
  save("replication.csv", found.replications, [&](csv_writer& cell, replication const& both) {
    pair_columns(cell, both.ours);
    cell("verdict", both.verdict(&contrast::by_workload));
    cell("family_verdict", both.verdict(&contrast::by_family));
    contrast_columns(cell, found.method, "", both.ours);
    contrast_columns(cell, found.method, "reference_", both.theirs);
  });
}

}  // namespace tourney::detail::analysis
