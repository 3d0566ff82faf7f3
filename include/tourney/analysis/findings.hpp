#pragma once

#include <fmt/format.h>

#include <string>
#include <vector>

#include "tourney/analysis/affordable_wait.hpp"
#include "tourney/analysis/breakdowns.hpp"
#include "tourney/analysis/effort.hpp"
#include "tourney/analysis/equivalence.hpp"
#include "tourney/analysis/options.hpp"
#include "tourney/analysis/planned.hpp"
#include "tourney/analysis/replication.hpp"
#include "tourney/records/controls.hpp"

namespace tourney::detail::analysis {

/// All that an analysis finds. Tables, terminal and report only present it.
struct findings {
  run_grid grid;
  statistics method;
  std::vector<std::string> notes{};
  std::map<std::string, std::string> controls{};  ///< Empty without a manifest.
  summary_grid cells{};
  std::vector<summary> arms{};
  bool has_optimum = false;  ///< Every workload has a sweep, which regret is then shown against.
  std::vector<contrast> contrasts{};
  std::vector<contrast> planned{};
  bool planned_in_manifest = false;
  std::vector<retrieval_effect> retrieval{};
  std::array<equal_budget, 2> budgets{};
  std::vector<payoff> payoffs{};
  std::vector<affordable_wait> waits{};
  std::vector<replication> replications{};
  number margin_percent{};
  std::vector<equivalence> equivalences{};
  /// For attempts and for seconds, one for each arm, over the yardstick of `regret`.
  std::array<std::vector<std::vector<curve_point>>, 2> curves{};

  [[nodiscard]] std::span<contrast const> latency() const {
    return std::span(contrasts).first(contrasts.size() / 2);
  }
  [[nodiscard]] std::span<contrast const> readiness() const {
    return std::span(contrasts).last(contrasts.size() / 2);
  }
  [[nodiscard]] number regret(summary const& of) const {
    return has_optimum ? of.over_optimum : of.over_best_seen;
  }
  [[nodiscard]] summary const& arm(std::string const& name) const {
    return arms[index_of(grid.arms(), name)];
  }

  /// The pair would show the effect of retrieval, had it ever found anything.
  [[nodiscard]] bool lacks_treatment(contrast const& pair) const {
    return std::any_of(retrieval.begin(), retrieval.end(), [&](retrieval_effect const& effect) {
      return effect.is_isolated() && arm(effect.arm).never_treated() &&
             pair.is_between(effect.arm, effect.control);
    });
  }
};

/// Why a run does not count.
inline std::string fault_of(run_row const& row) {
  if (!row.message.empty()) return row.message;
  if (row.status != "completed") return fmt::format("its status is \"{}\"", row.status);
  return row.correct ? "it has no positive latency" : "its winner failed the check";
}

inline void note_gaps(findings& found) {
  auto const& rows = found.grid.rows();
  auto const lost = [](run_row const& row) { return !row.counts(); };
  if (auto const first = std::find_if(rows.begin(), rows.end(), lost); first != rows.end()) {
    found.notes.push_back(fmt::format(
        "Runs left out: {} of {}. The first is {:.60} on {:.60}, repetition {}: {:.200}.",
        std::count_if(first, rows.end(), lost), rows.size(), first->arm, first->workload,
        *first->repetition, fault_of(*first)));
  }
  if (auto const absent = found.grid.blocks() * found.arms.size() - rows.size(); absent > 0) {
    found.notes.push_back(fmt::format(
        "Runs absent where another arm has one: {}. Only matched runs are compared.", absent));
  }
  auto const unready = std::count_if(rows.begin(), rows.end(), [](run_row const& row) {
    return row.counts() && !row.readiness();
  });
  if (unready > 0 && known(found.arms, &summary::readiness_seconds).empty()) {
    found.notes.emplace_back("No run has a readiness, so only latency is compared.");
  } else if (unready > 0) {
    found.notes.push_back(
        fmt::format("Runs that count for latency but have no positive readiness: {}.", unready));
  }
  for (auto const& arm : found.arms) {
    if (static_cast<std::size_t>(arm.valid_workloads) == found.cells.size()) continue;
    found.notes.push_back(fmt::format(
        "{:.60} has results on {} of {} workloads: compare it by its ratios, not by its means.",
        arm.arm, arm.valid_workloads, found.cells.size()));
  }
}

inline void note_time_limit(findings& found) {
  auto const seconds = whole_control(found.controls, "seconds");
  if (!seconds) return;
  auto const& rows = found.grid.rows();
  auto const timed = std::count_if(rows.begin(), rows.end(), [&](run_row const& row) {
    return row.counts() && row.readiness_seconds >= static_cast<double>(*seconds);
  });
  if (timed == 0) return;
  found.notes.push_back(
      fmt::format("Runs that used their whole budget of {} s, and count with the attempts made by "
                  "then: {} of {}.",
                  *seconds, timed, rows.size()));
}

inline void note_unnamed_kernels(findings& found) {
  std::size_t unnamed = found.cells.size();
  for (auto const& family : found.grid.families()) unnamed -= family.second.size();
  if (unnamed == 0 || found.cells.size() == 1) return;
  found.notes.push_back(fmt::format(
      "Workloads that name no kernel apart from their own id, and so enter no test by family: {} "
      "of "
      "{}. To test them, name their kernels in the family column of a copy of per_run.csv, and "
      "analyse that.",
      unnamed, found.cells.size()));
}

/// A rank test has a least p for a number of workloads, even if one arm wins on all of them.
inline void note_low_power(findings& found) {
  auto const tests =
      known(found.contrasts, [](auto const& pair) { return pair.by_workload.p; }).size();
  if (tests == 0) return;
  constexpr std::size_t most_tried = 100;
  std::vector<double> sweep{-1};
  auto const is_told = [&] {
    double const p = found.method.test.apply(sweep);
    return stats::corrected(std::vector(tests, p), found.method)[0] < stats::significance;
  };
  do {
    sweep.push_back(sweep.back() - 1e-3);
  } while (sweep.size() < most_tried && !is_told());
  std::size_t const needed = sweep.size();
  if (found.cells.size() >= needed) return;
  found.notes.push_back(
      fmt::format("With this many contrasts it takes {} workloads to tell any difference from "
                  "noise, and the study has {}.",
                  needed, found.cells.size()));
}

inline std::vector<std::vector<curve_point>> progress_curves(findings const& found, effort spent) {
  std::vector<number> yardsticks_ms;
  for (auto const& arms : found.cells) {
    yardsticks_ms.push_back(found.has_optimum ? arms[0].optimum_ms : arms[0].best_seen_ms);
  }
  auto const steps = effort_steps(found.grid, spent);
  std::vector<std::vector<curve_point>> curves(found.arms.size());
  parallel_for(curves.size(), [&](std::size_t arm) {
    curves[arm] = progress_curve(found.grid, arm, spent, steps, yardsticks_ms);
  });
  return curves;
}

/// The one that is `asked` for, or else the campaign's own.
inline void choose_margin(findings& found, number asked) {
  if (auto const fixed = found.controls.find(margin_control); fixed != found.controls.end()) {
    found.margin_percent = decode<double>(parse_json(fixed->second, margin_control));
  }
  if (!asked || asked == found.margin_percent) return;
  found.margin_percent = asked;
  found.notes.push_back(fmt::format(
      "The margin of {:g}% was chosen for this analysis, not fixed before the campaign.", *asked));
}

/// Tests those that are `asked` for, or else the campaign's own.
inline void test_planned(findings& found, std::vector<std::string> const& asked) {
  auto const& arms = found.grid.arms();
  std::vector<std::string> fixed;
  if (auto const text = found.controls.find(planned_control); text != found.controls.end())
    fixed = decode<std::vector<std::string>>(parse_json(text->second, planned_control));
  auto const has_its_arms = [&](auto const& text) { return find_pair(text, arms).has_value(); };
  if (asked.empty() && !std::all_of(fixed.begin(), fixed.end(), has_its_arms)) {
    // Testing the rest alone would correct them for fewer than were planned.
    found.notes.emplace_back("The planned contrasts are left out, since some of their arms are.");
    return;
  }
  auto const tested = asked.empty() ? fixed : spelled_pairs(asked, arms);
  if (tested.empty()) return;
  found.planned = planned_contrasts(found.grid, tested, found.method);
  found.planned_in_manifest =
      std::is_permutation(tested.begin(), tested.end(), fixed.begin(), fixed.end());
  if (found.planned_in_manifest) return;
  found.notes.emplace_back(
      "The planned contrasts were named for this analysis, and no manifest fixes them. Their p "
      "holds only if they were chosen before any result was seen.");
}

inline findings examine(run_rows study, statistics const& method, analysis_options const& options) {
  auto arms = chosen_arms(study, options.arms);
  if (study.rows.size() < static_cast<std::size_t>(study.planned_runs)) {
    study.notes.push_back(fmt::format("The campaign is incomplete: {} of {} runs are done.",
                                      study.rows.size(), study.planned_runs));
  }
  findings found{run_grid(std::move(study.rows), std::move(arms)), method, std::move(study.notes),
                 std::move(study.controls)};
  run_grid const& grid = found.grid;
  if (grid.rows().empty()) throw error("there is no finished run to analyse; run the study first");
  for (std::size_t workload = 0; workload < grid.workloads().size(); ++workload) {
    found.cells.push_back(summarise_workload(grid, workload));
  }
  for (std::size_t arm = 0; arm < grid.arms().size(); ++arm) {
    found.arms.push_back(summarise_arm(grid, found.cells, arm));
  }
  found.has_optimum = std::all_of(found.cells.begin(), found.cells.end(), [](auto const& cell) {
    return cell[0].optimum_ms || !cell[0].best_seen_ms;
  });
  found.contrasts = main_contrasts(grid, method);
  test_planned(found, options.contrasts);
  choose_margin(found, options.margin_percent);
  found.equivalences = equivalences(grid, found.contrasts, found.margin_percent, method);
  found.curves = {progress_curves(found, effort::attempts),
                  progress_curves(found, effort::seconds)};
  found.waits = affordable_waits(found.arms, found.curves[1]);
  found.retrieval = retrieval_effects(grid, found.cells, found.arms, method);
  found.budgets = equal_budgets(grid, found.arms, method);
  for (std::size_t at = 0; at < found.latency().size(); ++at) {
    if (!found.readiness()[at].by_workload.ratio) continue;
    found.payoffs.push_back(
        payoff_of(grid, found.cells, found.latency()[at], found.readiness()[at]));
  }
  note_gaps(found);
  note_time_limit(found);
  note_unnamed_kernels(found);
  note_low_power(found);
  return found;
}

}  // namespace tourney::detail::analysis
