#include "analysis/analysed.hpp"
#include "analysis/invented_study.hpp"
#include "helpers/errors.hpp"

namespace {

using namespace tourney::detail;

TEST_SUITE("analysis") {
  TEST_CASE("a campaign's tables alone give its curves and equal budgets again") {
    testing::analysed const whole(
        testing::invented_study({{"b", 1.2, 8}, {"a", 1.1, 16}}, 6, 3, 0.1));
    testing::temporary_folder const folder;
    auto const again = [&](std::string const& trajectories) {
      publish(folder / "in/per_run.csv", whole.file("per_run.csv"));
      publish(folder / "in/trajectory_long.csv.gz", trajectories);
      return analyze_path(folder / "in", folder / "out");
    };
    auto const attempts = whole.file("trajectory_long.csv");
    again(attempts);
    for (char const* const figure :
         {"progress_attempts", "progress_seconds", "equal_budget_small"}) {
      auto const name = fmt::format("figures/{}.svg", figure);
      CHECK(read_file(folder / "out" / name) == whole.file(name.c_str()));
    }
    CHECK(whole.cell("equal_budget.csv", 0, "attempts") == "8");

    CHECK_MENTIONS(again(attempts.substr(0, attempts.rfind('\n', attempts.size() - 2) + 1)),
                   "Curves and equal budgets are left out");
    CHECK(csv_table::read(folder / "out/progress.csv", {"arm"}).rows() == 0);
  }

  TEST_CASE("a difference holds only if its size does too") {
    auto const study_with = [](double ratio) {
      return testing::invented_study({{"a", 1}, {"b", ratio}}, 12, 3, 0.02);
    };
    testing::temporary_folder const reference;
    for (double const side : {1.0, -1.0}) {
      testing::store_study(study_with(std::pow(1.2, side)), reference.path());
      for (auto const& [ratio, verdict] :
           {std::pair{1.1, "smaller"}, {1.2, "holds"}, {1.3, "larger"}}) {
        testing::analysed const found(study_with(std::pow(ratio, side)),
                                      {.reference = reference.path()});
        CHECK(found.cell("replication.csv", 0, "verdict") == verdict);
      }
    }
  }

  TEST_CASE("an LLM arm can wait for as long as its rival needs to catch up") {
    // The rival is at 2^(1 - n/64) after n seconds, so at √2 after 32.
    auto study = testing::invented_study(
        {{"llm", std::sqrt(2.0) + 1e-9, 8}, {"steady", 1, 64}, {"poor", 3, 20}});
    for (auto& run : study.runs) run.notes.provider_requests = run.arm == "llm" ? 1 : 0;
    testing::analysed const found(study);
    char const* const table = "affordable_wait.csv";
    CHECK(found.figure(table, 0, "affordable_wait_seconds").epsilon(0.1) == 24);
    CHECK(found.cell(table, 0, "rival_catches_up") == "True");
    CHECK(found.figure(table, 1, "affordable_wait_seconds") == 12);
    CHECK(found.cell(table, 1, "rival_catches_up") == "False");
  }
}

}  // namespace
