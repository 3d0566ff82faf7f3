// What the terminal and the report may claim.

#include "analysis/analysed.hpp"
#include "analysis/invented_study.hpp"
#include "helpers/errors.hpp"

namespace {

using namespace tourney::detail;
using testing::analysed;
using testing::invented_study;

bool lacks(std::string const& text, char const* part) {
  return text.find(part) == std::string::npos;
}

/// Makes `arm` one that retrieves, and finds something or not.
study_results with_retrieval(study_results study, std::string const& arm, bool finds) {
  for (auto& record : study.runs) {
    if (record.arm != arm) continue;
    record.notes.tier = finds ? 1 : 2;
    if (finds) record.notes.decision = "RetrievalSeededSearch";
  }
  return study;
}

constexpr char const* bare_header =
    "workload,arm,repetition,status,correct,selected_latency_ms,readiness_seconds\n";

TEST_SUITE("analysis") {
  TEST_CASE("workloads that name no kernel enter no test by family") {
    auto study = invented_study({{"a", 1.5}, {"b", 1}}, 24, 1);
    CHECK_MENTIONS(analysed(study).file("report.html"), "<b>1 holds</b> at that level");

    for (auto& record : study.runs) {
      if (record.family > "kernel1") record.family = record.workload;
    }
    analysed const some(study);
    CHECK(some.figure("aggregate_statistics.csv", 0, "family_count") == 2);
    CHECK_MENTIONS(some.file("report.html"), "<b>none holds</b>");
    CHECK_MENTIONS(some.file("report.html"), "enter no test by family: 18 of 24");

    for (auto& record : study.runs) record.family = record.workload;
    analysed const none(study);
    CHECK(none.cell("aggregate_statistics.csv", 0, "family_holm_p").empty());
    CHECK_MENTIONS(none.file("report.html"), "this data names none");
    CHECK(analysed(none.file("per_run.csv")).text == none.text);
  }

  TEST_CASE("an arm that retrieval never reached is named first, and nothing is concluded") {
    auto const study = invented_study({{"lfbo", 1.5}, {"rag_seeded_lfbo", 1}}, 9, 2);
    analysed const missed(with_retrieval(study, "rag_seeded_lfbo", false));
    CHECK(missed.text.starts_with(
        "rag_seeded_lfbo was never treated: retrieval found nothing in 18"));
    CHECK_MENTIONS(missed.text, " untreated\n");
    auto const report = missed.file("report.html");
    CHECK_MENTIONS(report, "<h1><code>rag_seeded_lfbo</code> was never treated");
    CHECK(lacks(report, "It helps"));
    CHECK(lacks(report, "finds the fastest"));

    analysed const reached(with_retrieval(study, "rag_seeded_lfbo", true));
    CHECK(lacks(reached.text, "never treated"));
    CHECK_MENTIONS(reached.file("report.html"), "It helps here.");
  }

  TEST_CASE("retrieval gets no credit for beating another kind of search") {
    auto const study = invented_study({{"random", 1.5}, {"auto", 1}}, 9, 1);
    auto const report = analysed(with_retrieval(study, "auto", true)).file("report.html");
    CHECK_MENTIONS(report, "Not isolated.");
    CHECK(lacks(report, "It helps"));
  }

  TEST_CASE("a placebo is judged beside the real results that it stands in for") {
    auto const report_with = [](double placebo) {
      auto const study =
          invented_study({{"auto+no_corpus", 1.5}, {"auto+placebo", placebo}, {"auto", 1}}, 12, 1);
      return analysed(with_retrieval(with_retrieval(study, "auto", true), "auto+placebo", true))
          .file("report.html");
    };
    auto const report = report_with(1.5);
    CHECK_MENTIONS(report, "The content helps");
    CHECK(lacks(report, "Not isolated"));
    CHECK_MENTIONS(report_with(0.5), "The content hurts");
    CHECK_MENTIONS(report_with(1), "not shown that the content matters");
  }

  TEST_CASE("a stored run whose seconds ran out counts") {
    auto study = invented_study({{"a", 1}, {"b", 2}}, 2, 1);
    study.controls = {{"attempts", "100000"}, {"seconds", "8"}};
    for (auto& record : study.runs) record.status = "censored";
    analysed const found(study);
    CHECK(found.figure("aggregate_statistics.csv", 0, "geometric_mean_ratio") == 2);
    CHECK_MENTIONS(found.text, "whole budget of 8 s");
  }

  TEST_CASE("a headline that passes over the table's fastest arm says why") {
    std::string rows = bare_header;
    for (int at = 0; at < 12; ++at) {
      // The lucky arm is far faster on two workloads, and slower on the rest.
      rows += fmt::format(
          "k-{0},plain,1,completed,1,1\nk-{0},steady,1,completed,1,0.9\n"
          "k-{0},lucky,1,completed,1,{1}\n",
          at, at < 2 ? 0.1 : 1.1);
    }
    auto const report = analysed(rows).file("report.html");
    CHECK_MENTIONS(report, "<h1><code>steady</code> finds faster");
    CHECK_MENTIONS(report, "<code>lucky</code> has the lowest mean in the table");
    CHECK(lacks(analysed(invented_study({{"a", 2}, {"b", 1}})).file("report.html"), "lowest mean"));
  }

  TEST_CASE("a pair's wins are the same in every table") {
    // The longer search has the lower median, yet loses two of three paired runs.
    analysed const found(std::string(bare_header) +
                         "k-1,short,1,completed,1,1,1\nk-1,long,1,completed,1,2,5\n"
                         "k-1,short,2,completed,1,4,1\nk-1,long,2,completed,1,3,5\n"
                         "k-1,short,3,completed,1,5,1\nk-1,long,3,completed,1,6,5\n");
    CHECK(found.figure("aggregate_statistics.csv", 0, "wins") == 0);
    CHECK(found.figure("payoff.csv", 0, "paying_kernels") == 0);

    analysed const noisy(invented_study({{"short", 1.02, 2}, {"long", 1, 3}}, 30, 3, 0.3));
    CHECK(noisy.cell("payoff.csv", 0, "paying_kernels") ==
          noisy.cell("aggregate_statistics.csv", 0, "wins"));
  }

  TEST_CASE("the report explains its words, and the arms that are the shipped ones") {
    auto study = invented_study({{"random"}, {"lfbo"}, {"auto"}, {"mine"}}, 1, 1);
    study.controls = {{"seed salt of lfbo", "7"}, {"arm code of auto", "0123"}};
    auto const report = analysed(study).file("report.html");
    for (auto const* word : {"<b>arm</b> is", "<b>regret</b> is", "<b>Readiness</b> is"}) {
      CHECK_MENTIONS(report, word);
    }
    CHECK_MENTIONS(report,
                   "<dl><dt>random</dt><dd>Tries configs at random, without repeats.</dd>\n</dl>");
  }
}

}  // namespace
