#include "tourney/analysis/analyze.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <string>

#include "analysis/analysed.hpp"
#include "analysis/invented_study.hpp"
#include "helpers/errors.hpp"
#include "helpers/temporary_folder.hpp"
#include "tourney/support/csv.hpp"

namespace {

using namespace tourney::detail;
using testing::analysed;
using testing::invented_study;

fs::path const sample = fs::path(TOURNEY_SOURCE_DIR) / "tests/samples/per_run.csv";

std::string replaced(std::string text, std::string const& old, std::string const& with) {
  for (std::size_t at = 0; (at = text.find(old, at)) != std::string::npos; at += with.size()) {
    text.replace(at, old.size(), with);
  }
  return text;
}

std::string refusal_of(std::string const& per_run) {
  return testing::error_of([&] { analysed const attempt(per_run); });
}

constexpr char const* contrasts = "aggregate_statistics.csv";

}  // namespace

TEST_SUITE("analysis") {
  TEST_CASE("the stored per_run.csv gives the figures worked out by hand") {
    analysed const found(read_file(sample));
    CHECK(found.cell(contrasts, 0, "numerator_arm") == "llm");
    CHECK(found.figure(contrasts, 0, "geometric_mean_ratio") == 0.5);  // Of 1/2, 1 and 1/4.
    CHECK(found.figure(contrasts, 0, "family_geometric_mean_ratio") == std::pow(2, -1.25));
    CHECK(found.figure(contrasts, 0, "ties") == 1);
    CHECK(found.figure(contrasts, 0, "wilcoxon_p") == 0.5);
    CHECK(found.figure(contrasts, 0, "joint_success_coverage") == 4.0 / 6);
    CHECK(found.figure("per_family.csv", 0, "ratio_without_family") == 0.25);
    CHECK_MENTIONS(found.file("reliability.csv"), "\nlfbo,6,5,1,0,2,0,0,,");
    CHECK_MENTIONS(found.file("reliability.csv"), "\nllm,6,4,0,1,1,1,0,,");
    CHECK_MENTIONS(found.file("cost.csv"), "\nlfbo,0,0,0\nllm,6,5400,600\n");
    CHECK_MENTIONS(found.text, "Runs left out: 3 of 12");
    CHECK_MENTIONS(found.text, "it takes 7 workloads");
  }

  TEST_CASE("a per_run.csv from a spreadsheet gives the same tables") {
    auto const clean = read_file(sample);
    auto saved =
        clean + "\n,,,\nCOPY-64,LLM,1.0,Completed,yes,0.5,4,26,1,900,100,,baselinesearch\n";
    for (auto const& [old, with] : {std::pair{",", ";"},
                                    {".", ","},
                                    {"\n", "\r\n"},
                                    {"True", "TRUE"},
                                    {"selected_latency_ms", "Selected Latency MS"}}) {
      saved = replaced(saved, old, with);
    }
    analysed const expected(clean);
    analysed const found("\ufeffMy study\r\n" + saved);
    for (auto const* name : {contrasts, "per_run.csv", "per_kernel_arm.csv"}) {
      CHECK(found.file(name) == expected.file(name));
    }
    CHECK_MENTIONS(found.text, "copies of earlier ones: 1");
  }

  TEST_CASE("rows that contradict each other or name no run are refused") {
    auto const clean = read_file(sample);
    auto const message = refusal_of(clean + "copy-64,llm,1,completed,True,0.6,4,26,1,900,100,,\n");
    CHECK_MENTIONS(message, "line 14");
    CHECK_MENTIONS(message, "as on line 2");
    CHECK_MENTIONS(refusal_of(replaced(clean, "sum-64,llm", "sum-64,")), "line 10: arm is \"\"");
    CHECK_MENTIONS(refusal_of(replaced(clean, ",900,", ",-900,")), "not a count");
    CHECK_MENTIONS(refusal_of(replaced(clean, "False", "maybe")), "neither True nor False");
    CHECK_MENTIONS(refusal_of(replaced(clean, "BaselineSearch", "Baseline")), "which is none of");
    CHECK(analysed(replaced(clean, "BaselineSearch", "NA"))
              .figure("per_kernel_arm.csv", 1, "n_treated") == 0);
    CHECK_MENTIONS(refusal_of(clean.substr(0, clean.find('\n'))), "no runs");
  }

  TEST_CASE("a campaign that kept only its tables gives the same contrasts again") {
    testing::temporary_folder const folder;
    fs::path const published = TOURNEY_SOURCE_DIR "/studies/recorded/h200/live";
    CHECK_MENTIONS(analyze_path(published, folder.path(), {}), "660 runs of 4 arms");
    auto const ratios = [](fs::path const& file) {
      auto const table = csv_table::read(file, {"geometric_mean_ratio"});
      std::vector<long long> billionths;
      billionths.reserve(table.rows());
      for (std::size_t row = 0; row < table.rows(); ++row) {
        billionths.push_back(
            std::llround(1e9 * *table.number(row, *table.column("geometric_mean_ratio"))));
      }
      return billionths;
    };
    CHECK(ratios(folder / "aggregate_statistics.csv") ==
          ratios(published / "analysis/aggregate_statistics.csv"));
  }

  TEST_CASE("the input is never overwritten") {
    testing::temporary_folder const folder;
    fs::copy(sample, folder.path());
    CHECK_MENTIONS(testing::error_of([&] { analyze_path(folder.path(), folder / "."); }),
                   "would overwrite");
    CHECK(read_file(folder / "per_run.csv") == read_file(sample));
  }

  TEST_CASE("an analysis replaces an earlier one, and no file of the user's") {
    testing::temporary_folder const folder;
    analyze_path(sample, folder / "ours");
    analyze_path(sample, folder / "ours");
    for (auto const& entry : fs::recursive_directory_iterator(folder / "ours")) {
      if (entry.is_directory()) continue;
      testing::temporary_folder const theirs;
      auto const path = theirs.path() / entry.path().lexically_relative(folder / "ours");
      publish(path, "the user's own", durability::cached);
      CHECK_MENTIONS(testing::error_of([&] { analyze_path(sample, theirs.path()); }),
                     path.string() + " exists and is not");
      CHECK(read_file(path) == "the user's own");
    }
  }

  TEST_CASE("times that are not positive are tabulated, and enter no ratio") {
    analysed const found(replaced(replaced(read_file(sample), "0.25,4", "0,4"), "0.5,4", "0.5,-4"));
    CHECK(found.figure("reliability.csv", 1, "untimed") == 1);
    CHECK(found.figure(contrasts, 0, "geometric_mean_ratio") == std::sqrt(0.5));
    CHECK(found.figure(contrasts, 1, "kernels") == 1);
    CHECK_MENTIONS(found.text, "llm has results on 2 of 3 workloads");
    CHECK_MENTIONS(found.text, "no positive readiness: 2");
  }

  TEST_CASE("a campaign gives regret, curves, equal budgets and the pay-off") {
    analysed const found(invented_study({{"quick", 1.5, 4}, {"slow", 1.2, 8}}, 9, 1));
    CHECK_MENTIONS(found.text, "Data: replayed. GPU: Test GPU. Model: none.");
    CHECK_MENTIONS(found.file("report.html"), "<code>slow</code> finds the fastest kernels");
    CHECK(found.figure("per_arm_summary.csv", 1, "geomean_regret_vs_optimum_pct") == 20);
    CHECK(found.figure("per_arm_summary.csv", 1, "geomean_regret_vs_first_arm_pct") == -20);
    CHECK(found.cell("per_arm_summary.csv", 1, "geomean_regret_vs_lfbo_pct").empty());
    CHECK(found.figure("trajectory_long.csv", 3, "best_so_far_ms") == 0.015);
    CHECK(found.figure("equal_budget.csv", 0, "attempts") == 4);
    CHECK(found.figure("equal_budget.csv", 0, "geometric_mean_ratio") == 0.8 * std::sqrt(2));
    CHECK(found.figure("payoff.csv", 0, "median_launches") == 4 / (0.3 * 50e-6));
    CHECK(fs::exists(found.out / "figures/progress_seconds.svg"));

    // Its own per_run.csv has no attempts, so their figures go; all else stays.
    fs::rename(found.out / "per_run.csv", found.out / "runs.csv");
    CHECK(analyze_path(found.out / "runs.csv", found.out.path()) == found.text);
    CHECK(found.file("per_run.csv") == found.file("runs.csv"));
    CHECK(!fs::exists(found.out / "figures/progress_seconds.svg"));
  }

  TEST_CASE("noise crowns no winner, and the order of the runs changes no byte") {
    auto study = invented_study({{"one"}, {"twin"}}, 9, 3, 0.2);
    analysed const first(study);
    CHECK_MENTIONS(first.file("report.html"), "<h1>No winner");
    tourney::random_stream(2).shuffle(study.runs);
    analysed const second(study);
    for (auto const* name : {contrasts, "per_run.csv", "trajectory_long.csv", "report.html"}) {
      CHECK(first.file(name) == second.file(name));
    }
  }

  TEST_CASE("what was not measured stays empty, and a readiness without the wait is marked") {
    auto study = invented_study({{"lfbo", 1, 8}, {"llm", 2, 4}}, 2, 2);
    for (auto& run : study.runs) {
      run.notes.llm_wait_missing = run.arm == "llm";
      run.notes.provider_requests = run.arm == "llm" ? 1 : 0;
    }
    study.runs.back().notes.input_tokens = 50;
    analysed const found(study, {.reference = sample});
    CHECK_MENTIONS(found.file("cost.csv"), "\nlfbo,0,0,0\nllm,4,,\n");
    CHECK_MENTIONS(found.text, "4.00*");
    CHECK(found.cell(contrasts, 0, "llm_wait_missing") == "False");
    CHECK(found.cell(contrasts, 1, "llm_wait_missing") == "True");
    CHECK(found.cell("replication.csv", 1, "verdict") == "untested");
    for (auto const* name : {"figures/readiness.svg", "figures/frontier.svg",
                             "figures/progress_seconds.svg", "figures/replication_readiness.svg"}) {
      CHECK_MENTIONS(found.file(name), "* Lacks the wait");
    }
  }

  TEST_CASE("--arms chooses the arms and their order, and the reference follows it") {
    analysed const other(invented_study({{"a", 1}, {"b", 2}}, 7, 1));
    auto const study = invented_study({{"a", 1.5}, {"b", 1}, {"c", 1}}, 7, 1);
    analysed const found(study, {.arms = {"b", "a"}, .reference = other.out.path()});
    CHECK(found.figure("replication.csv", 0, "geometric_mean_ratio") == 1.5);
    CHECK(found.figure("replication.csv", 0, "reference_geometric_mean_ratio") == 0.5);
    CHECK(found.cell("replication.csv", 0, "verdict") == "reversed");
    CHECK(found.cell("replication.csv", 0, "family_verdict") == "both unclear");

    auto const refusal = [&](analysis_options const& options) {
      return testing::error_of([&] { analysed const attempt(study, options); });
    };
    CHECK_MENTIONS(refusal({.arms = {"a", "z"}}), "no arm \"z\"; choose among a, b, c");
    CHECK_MENTIONS(refusal({.arms = {"a", "a"}}), "named twice");
    CHECK_MENTIONS(refusal({.arms = {"c"}, .reference = sample}), "shares no pair of arms");
  }

  TEST_CASE("names stay text in tables, pages and the terminal") {
    analysed const found(
        invented_study({{"=cmd|'/c'!A0"}, {"<b>{}\x1b[2J" + std::string(200, 'x')}}, 1));
    CHECK_MENTIONS(found.file("cost.csv"), "\n'=cmd");
    CHECK_MENTIONS(found.file("report.html"), "&lt;b&gt;{}");
    CHECK(found.file("report.html").find("<b>{}") == std::string::npos);
    CHECK(found.text.find('\x1b') == std::string::npos);
  }

  TEST_CASE("every run of a ragged study is accounted for") {
    tourney::random_stream random(9);
    for (int trial = 0; trial < 30; ++trial) {
      auto study = invented_study({{"a", 1, 1}, {"b", 1, 3}, {"c", 2, 3}}, 1 + trial % 2, 2);
      random.shuffle(study.runs);
      study.runs.resize(1 + random.below(study.runs.size()));
      for (auto& run : study.runs) {
        switch (random.below(10)) {
          case 0: run.status = "failed"; break;
          case 1: run.correct = false; break;
          case 2: run.selected_us = 0; break;
          case 3: run.readiness_seconds.reset(); break;
          case 4: run.optimum_us.reset(); break;
          case 5: run.attempts[0] = {"", "", tourney::outcome::crashed, {}, 1, "", {}}; break;
          case 6: run.notes.decision = "ContextualSearch"; break;
          default: break;
        }
      }
      analysed const found(study);
      double total = 0;
      for (std::size_t arm = 0; arm < 3; ++arm) {
        for (auto const* kind : {"correct", "incorrect", "untimed", "censored", "failed"}) {
          total += std::stod(found.cell("reliability.csv", arm, kind));
        }
      }
      CHECK(total == static_cast<double>(study.runs.size()));
    }
  }
}
