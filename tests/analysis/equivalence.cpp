#include <numbers>

#include "analysis/analysed.hpp"
#include "helpers/errors.hpp"
#include "tourney/analysis/equivalence.hpp"

namespace {

using namespace tourney::detail;

std::vector<double> normal_logs(tourney::random_stream& draws, std::size_t count, double centre,
                                double spread) {
  std::vector<double> logs(count);
  for (double& value : logs) {
    double const size = std::sqrt(-2 * std::log(1 - draws.uniform()));
    value = centre + spread * size * std::cos(2 * std::numbers::pi * draws.uniform());
  }
  return logs;
}

TEST_SUITE("analysis") {
  TEST_CASE("arms that differ by just the margin are called alike one time in twenty") {
    auto const method = erase_statistics(tourney::paired<>{});
    tourney::random_stream draws(1);
    auto const share_alike = [&](double centre) {
      int alike = 0;
      for (int trial = 0; trial < 1000; ++trial) {
        alike += analysis::equivalence_p(normal_logs(draws, 16, centre, 0.01), 0.02, method) < 0.05
                     ? 1
                     : 0;
      }
      return alike / 1000.0;
    };
    CHECK(std::abs(share_alike(0.02) - 0.05) < 0.02);
    CHECK(std::abs(share_alike(-0.02) - 0.05) < 0.02);
    CHECK(share_alike(0.05) == 0);
    CHECK(share_alike(0) > 0.99);
  }

  TEST_CASE("the detectable difference is found about four times in five") {
    auto const method = erase_statistics(tourney::paired<>{});
    tourney::random_stream draws(2);
    auto noise = normal_logs(draws, 24, 0, 0.03);
    double const effect = std::log(*analysis::detectable_ratio(noise, 12, method));
    int found = 0;
    for (int trial = 0; trial < 1000; ++trial) {
      found +=
          12 * method.test.apply(normal_logs(draws, 24, effect, *stats::deviation(noise))) < 0.05
              ? 1
              : 0;
    }
    CHECK(std::abs(found - 800) < 50);
    noise.resize(8);
    CHECK_FALSE(analysis::detectable_ratio(noise, 12, method));
  }

  TEST_CASE(
      "a margin tells the alike from the different, and names stay text in a paper's tables") {
    std::string rows = "workload,arm,repetition,status,correct,selected_latency_ms\n";
    for (int workload = 0; workload < 12; ++workload) {
      for (auto const& [arm, ms] :
           {std::pair{"lfbo", 1.0}, {"twin", 0.995 + 0.001 * workload}, {R"([a|b]\x_<i>%)", 1.1}}) {
        rows += fmt::format("k-{},{},1,completed,True,{}\n", workload, arm, ms);
      }
    }
    testing::analysed const found(rows);
    CHECK(found.cell("equivalence.csv", 0, "equivalence_p").empty());
    CHECK_MENTIONS(found.file("tables.md"), R"(| \[a\|b\]\\x\_\<i\>% |)");
    CHECK_MENTIONS(found.file("tables.tex"),
                   R"({[}a\textbar{}b]\textbackslash{}x\_\textless{}i\textgreater{}\% & )");

    auto const again = [&] {
      return analyze_path(found.out / "in/runs.csv", found.out.path(), {.margin_percent = 2});
    };
    CHECK_MENTIONS(again(), "not fixed before the campaign");
    CHECK(found.cell("equivalence.csv", 0, "equivalent") == "True");
    CHECK(found.cell("equivalence.csv", 1, "equivalent") == "False");
    publish(found.out / "tables.md", "My own tables");
    CHECK_MENTIONS(testing::error_of(again), "tables.md");
  }
}

}  // namespace
