#pragma once

#include <algorithm>
#include <string>

#include "tourney/analysis/report/arm_glossary.hpp"
#include "tourney/analysis/report/contrast_sections.hpp"
#include "tourney/analysis/report/effort_plots.hpp"
#include "tourney/analysis/report/opening.hpp"

namespace tourney::detail::reporting {

inline markup wait_paragraph(findings const& found) {
  return lacks_llm_wait(found) ? fill("<p>{}</p>", wait_footnote) : markup();
}

inline void add_arms(page& report, findings const& found) {
  report.section(
      "The arms",
      fill("<p>Geometric means of each workload’s median. <b>Latency</b> is the time of the "
           "kernel that a run chose, and <b>regret</b> is how much slower that is than {}. "
           "<b>Readiness</b> is how long the run took to choose. Each config that it "
           "proposes, which is a setting of all the kernel’s knobs, costs an <b>attempt</b>.</p>{}",
           yardstick(found), wait_paragraph(found)),
      html_table(arms_table(found)) + arm_glossary(found));
}

inline void add_effort(page& report, findings const& found) {
  text_table table{{"longer search", "than", "wins", "launches to pay off"}};
  for (auto const& payoff : found.payoffs) {
    if (!payoff.clear || !payoff.launches) continue;
    table.push_back({payoff.longer, payoff.shorter,
                     fmt::format("{} of {}", payoff.paying_workloads, payoff.workloads),
                     marked(count_text(payoff.launches), payoff.llm_wait_missing)});
  }
  auto const payoffs = html_table(table);
  report.section(
      "Quality against time",
      fill("<p>Lower and further left is better. The points are means, without their "
           "uncertainty{}.</p><p>{}</p>{}",
           lacks_llm_wait(found) ? ", and the frontier is untested" : "",
           payoffs.empty() ? "The data shows no pay-off from searching longer."
                           : "A longer search that finds a clearly faster kernel earns its time "
                             "back. The table gives the launches needed on the median workload.",
           wait_paragraph(found)),
      report.figure("frontier", frontier_plot(found)) + payoffs);
  report.section(
      "As the search goes on",
      fill("<p>The best kernel so far, over {}. These times are from the search itself, and so a "
           "little optimistic. The first, slowest attempts lie above the plot.</p>",
           yardstick(found)),
      report.figure("progress_attempts", progress_plot(found, analysis::effort::attempts)) +
          report.figure("progress_seconds", progress_plot(found, analysis::effort::seconds)));
}

inline void add_waits(page& report, findings const& found) {
  text_table table{{"arm with an LLM", "rival", "further wait that it can afford, s"}};
  for (auto const& one : found.waits) {
    table.push_back({one.arm, one.rival,
                     one.wait() <= 0
                         ? (one.rival_catches_up ? "none" : "unknown")
                         : (one.rival_catches_up ? "" : "over ") + rounded(one.wait())});
  }
  report.section(
      "How long may the model take?",
      fill("<p>With a longer wait for its LLM, an arm finds its kernels no sooner than a rival "
           "that needs none. These are read from the curves by time, without their "
           "uncertainty.</p>"),
      html_table(table));
}

inline void add_regret_map(page& report, findings const& found) {
  ratio_map map{found.grid.workloads(), found.grid.arms(), {}};
  for (auto const& workload : found.cells) {
    for (auto const& cell : workload) map.ratios.push_back(found.regret(cell));
  }
  report.section("Workload by workload",
                 fill("<p>How much slower each arm’s median kernel is than {}. A dash means that "
                      "no run counts.</p>",
                      yardstick(found)),
                 report.figure("regret", heat_map("Regret", map, regret_text)));
}

inline void add_accounts(page& report, findings const& found) {
  text_table runs{{"runs", "counted", "incorrect", "without a time", "out of time", "failed"}};
  text_table attempts{{"attempts"}};
  for (auto const name : outcome_names) {
    auto& heading = attempts[0].emplace_back(name);
    std::replace(heading.begin(), heading.end(), '_', ' ');
  }
  text_table replies{
      {"LLM", "requests", "input tokens", "output tokens", "cut-off replies", "unusable replies"}};
  for (auto const& arm : found.arms) {
    runs.push_back({arm.arm, count_text(arm.correct), count_text(arm.incorrect),
                    count_text(arm.untimed), count_text(arm.censored), count_text(arm.failed)});
    attempts.push_back({arm.arm});
    for (number const count : arm.outcomes) attempts.back().push_back(count_text(count));
    if (arm.requests == 0.0) continue;
    replies.push_back({arm.arm, count_text(arm.requests), count_text(arm.input_tokens),
                       count_text(arm.output_tokens), count_text(arm.truncated_replies),
                       count_text(arm.unusable_replies)});
  }
  report.section("Failures and costs",
                 fill("<p>Totals over all runs. Only completed, correct runs enter the statistics. "
                      "What was not measured is a dash, or is left out.</p>"),
                 html_table(runs) + html_table(without_blank_columns(attempts)) +
                     html_table(without_blank_columns(replies)));
}

/// Writes report.html, and its figures into figures/.
inline void publish_report(findings const& found, fs::path const& out) {
  auto const mode = stated(found, &analysis::run_row::mode);
  auto const gpu = stated(found, &analysis::run_row::gpu);
  page report(out,
              mode.empty() ? "" : clipped("Data: " + mode + (gpu.empty() ? "" : ", " + gpu), 70));
  add_arms(report, found);
  add_planned(report, found);
  add_contrasts(report, found);
  add_equivalence(report, found);
  add_replication(report, found);
  add_effort(report, found);
  add_waits(report, found);
  add_equal_budgets(report, found);
  add_regret_map(report, found);
  add_families(report, found);
  add_retrieval(report, found);
  add_accounts(report, found);
  report.finish(opening(found),
                fill("A ratio is the geometric mean, over workloads, of the median ratio of paired "
                     "runs. Intervals come from {}; p is from {}, with {}. The CSV files beside "
                     "this page hold the numbers, and figures/ holds each figure as SVG.",
                     found.method.interval.description, found.method.test.description,
                     found.method.correction.description));
}

}  // namespace tourney::detail::reporting
