#pragma once

#include <span>
#include <string>
#include <vector>

#include "tourney/analysis/report/forest.hpp"
#include "tourney/analysis/report/heat_map.hpp"
#include "tourney/analysis/report/page.hpp"

namespace tourney::detail::reporting {

inline constexpr std::size_t plotted_name_length = 19;

inline forest_row row_for(contrast const& pair) {
  return {pair_name(pair, plotted_name_length), pair.by_workload, pair.by_family,
          pair.llm_wait_missing};
}

inline std::optional<drawing> contrast_plot(std::string title, std::span<contrast const> pairs) {
  std::vector<forest_row> rows;
  for (auto const& pair : pairs) rows.push_back(row_for(pair));
  return forest_plot(
      std::move(title), rows,
      "95% intervals. Blue: over workloads. Grey: over families. Filled: beyond noise.");
}

inline void add_planned(page& report, findings const& found) {
  report.section("The planned contrasts",
                 fill("<p>The questions that the study set out to answer. Below 1, the first arm "
                      "is faster.</p><p>Here p is corrected for these alone. The rest of this "
                      "page corrects for every pair of arms, which is stricter.</p>"),
                 html_table(contrasts_table(found, found.planned)));
}

inline void add_contrasts(page& report, findings const& found) {
  report.section(
      "Every pair of arms",
      fill("<p>Below 1, the first arm is faster. Runs are paired by workload and seed. "
           "A win is a workload on which the median ratio of such pairs is below 1.</p>"
           "<p>A difference is beyond noise if its interval excludes 1 and its p, corrected for "
           "all of these tests, is below 0.05.</p>"),
      report.figure("latency", contrast_plot("Latency of the chosen kernel", found.latency())) +
          report.figure("readiness",
                        contrast_plot("Readiness: time to choose", found.readiness())) +
          html_table(contrasts_table(found, found.latency())));
}

inline void add_equivalence(page& report, findings const& found) {
  report.section(
      "What no difference means",
      fill(
          "<p>A difference that is not beyond noise may still be there. <b>Detectable</b> is the "
          "smallest that this study would have found four times in five.</p><p>{}</p>",
          found.margin_percent
              ? fmt::format(
                    "Two arms are alike if their latencies are shown to differ by less than {:g}%.",
                    *found.margin_percent)
              : "To show that two arms are alike, state a margin with --margin."),
      html_table(equivalence_table(found)));
}

inline void add_equal_budgets(page& report, findings const& found) {
  markup figures;
  for (std::size_t at = 0; at < found.budgets.size(); ++at) {
    auto const& budget = found.budgets[at];
    figures += report.figure(
        at == 0 ? "equal_budget_small" : "equal_budget_large",
        contrast_plot(fmt::format("Best latency within {:g} attempts", budget.attempts),
                      budget.contrasts));
  }
  report.section("At equal budgets",
                 fill("<p>Arms that stop early mix quality with effort. Here each has the same "
                      "number of attempts, and an arm that stops sooner is left out.</p>"),
                 figures);
}

inline void add_families(page& report, findings const& found) {
  if (found.grid.families().size() > max_map_columns) {
    for (auto const* name : {"per_family", "without_family"}) report.figure(name, std::nullopt);
    return;
  }
  ratio_map within;
  for (auto const& pair : found.latency()) within.rows.push_back(row_for(pair).label);
  for (auto const& family : found.grid.families()) within.columns.push_back(family.first);
  ratio_map without = within;
  for (auto const& pair : found.latency()) {
    for (auto const& effect : analysis::family_effects(found.grid, pair)) {
      within.ratios.push_back(within.columns.size() > 1 ? effect.within.ratio : number());
      without.ratios.push_back(effect.ratio_without);
    }
  }
  report.section(
      "Family by family",
      fill("<p>Latency ratios: blue where the first arm is faster, orange where it is slower.</p>"
           "<p>If a ratio moves much when one family is left out, that family carries it.</p>"),
      report.figure("per_family", heat_map("Within each family", within, ratio_text)) +
          report.figure("without_family",
                        heat_map("With each family left out", without, ratio_text)));
}

inline void add_retrieval(page& report, findings const& found) {
  text_table table{{"arm", "control", "runs reached", "share"}};
  std::vector<forest_row> rows;
  for (auto const& effect : found.retrieval) {
    table.push_back({effect.arm, effect.control.empty() ? unknown : effect.control,
                     fmt::format("{} of {}", effect.treated_runs, effect.runs),
                     fmt::format("{:.0f}%", 100.0 * effect.treated_runs / effect.runs)});
    auto const name = abridged(effect.arm, plotted_name_length);
    rows.push_back({name + ", reached on " + std::to_string(effect.treated.units), effect.treated});
    rows.push_back(
        {name + ", the other " + std::to_string(effect.untreated.units), effect.untreated});
  }
  report.section(
      "Where retrieval reached",
      fill("<p>Retrieval can only help where it finds something. An effect on the workloads that "
           "it never reached is noise, or has another cause.</p>"),
      report.figure("retrieval", forest_plot("Latency over that of the control arm", rows,
                                             "95% intervals over workloads, not corrected.")) +
          html_table(without_blank_columns(table)));
}

inline void add_replication(page& report, findings const& found) {
  std::vector<forest_row> latency;
  std::vector<forest_row> readiness;
  for (auto const& both : found.replications) {
    auto row = row_for(both.ours);
    row.second = both.theirs.by_workload;
    row.llm_wait_missing |= both.theirs.llm_wait_missing;
    (both.is_latency() ? latency : readiness).push_back(row);
  }
  auto const* const legend =
      "95% intervals. Blue: this study. Grey: the reference. Filled: beyond noise.";
  report.section(
      "Beside the reference",
      fill("<p>A contrast <b>holds</b> if both studies find it beyond noise, with intervals that "
           "overlap. "
           "Otherwise it is <b>smaller</b> or <b>larger</b> here, or "
           "<b>reversed</b> if they disagree on its sign. It is <b>not found</b> if only the "
           "reference has it, and <b>new</b> if only this study does.</p>"),
      report.figure("replication_latency", forest_plot("Latency", latency, legend)) +
          report.figure("replication_readiness", forest_plot("Readiness", readiness, legend)) +
          html_table(replication_table(found, true)) + html_table(replication_table(found, false)));
}

}  // namespace tourney::detail::reporting
