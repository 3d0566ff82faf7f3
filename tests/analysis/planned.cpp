#include "analysis/analysed.hpp"
#include "analysis/invented_study.hpp"
#include "helpers/errors.hpp"
#include "helpers/scripted_program.hpp"

namespace {

using namespace tourney::detail;

/// Each arm is quicker than the one before it on all seven workloads, for an exact p of 2 / 2^7.
study_results ladder_of_arms() {
  return testing::invented_study({{"a", 1.6}, {"b", 1.4}, {"c/d", 1.2}, {"e", 1.0}}, 7, 1, 0.05);
}

TEST_SUITE("analysis") {
  TEST_CASE("planned contrasts are corrected for one another alone, and change no other table") {
    testing::analysed const plain(ladder_of_arms());
    testing::analysed const found(ladder_of_arms(), {.contrasts = {"b/a", " c/d / e "}});
    CHECK(found.figure("planned.csv", 0, "holm_p") == 2 * 2.0 / 128);
    CHECK(found.figure("aggregate_statistics.csv", 0, "holm_p") == 12 * 2.0 / 128);
    CHECK(found.cell("planned.csv", 0, "ci_low") ==
          found.cell("aggregate_statistics.csv", 0, "ci_low"));
    CHECK(found.cell("planned.csv", 1, "numerator_arm") == "c/d");
    CHECK(found.cell("planned.csv", 1, "losses") == "7");
    CHECK(found.cell("planned.csv", 1, "fixed_in_manifest") == "False");
    CHECK_MENTIONS(found.text, "named for this analysis");
    CHECK(found.file("aggregate_statistics.csv") == plain.file("aggregate_statistics.csv"));
    for (char const* const name : {"report.html", "tables.md", "tables.tex"}) {
      CHECK_MENTIONS(found.file(name), "The planned contrasts");
      CHECK(plain.file(name).find("The planned contrasts") == std::string::npos);
    }
  }

  TEST_CASE("a contrast needs two of the study's arms, once") {
    auto const refusal = [](std::vector<std::string> const& contrasts) {
      return testing::error_of(
          [&] { return testing::analysed(ladder_of_arms(), {.contrasts = contrasts}).text; });
    };
    for (char const* const text : {"a", "a/", "/", "a/a", "a/x", "c/d", "a/b/e"})
      CHECK_MENTIONS(refusal({text}), "two of a, b, c/d, e");
    CHECK_MENTIONS(refusal({"a/b", "b/a"}), "twice");
  }

  TEST_CASE("a planned.csv of the user's own is not replaced") {
    testing::analysed const found(ladder_of_arms());
    publish(found.out / "planned.csv", "numerator_arm,denominator_arm\nb,a\n");
    CHECK_MENTIONS(testing::error_of([&] { analyze_path(found.out / "in", found.out.path()); }),
                   "planned.csv");
  }

  TEST_CASE("a campaign fixes its planned contrasts before it has results") {
    using testing::succeed;
    testing::temporary_folder const folder;
    auto const campaign = [&](std::string const& contrasts) {
      return testing::study({"run", "--workloads", "toy-256", "--arms", "random,lfbo,random@twin",
                             "--attempts", "5", "--contrasts", contrasts, "--out", folder / "c"});
    };
    auto const analysis = [&](testing::words const& flags) {
      return succeed(
          testing::with(testing::study({"analyze", folder / "c", "--out", folder / "t"}), flags));
    };
    auto const planned = [&] { return read_file(folder / "t/planned.csv"); };
    CHECK_MENTIONS(testing::refusal(campaign("lfbo/auto")), "two of random, lfbo, twin");
    CHECK_FALSE(fs::exists(folder / "c"));
    CHECK_MENTIONS(succeed(campaign("lfbo/random,twin/random")), "The planned contrasts, with p");
    succeed(campaign("lfbo / random, twin / random"));
    CHECK_MENTIONS(testing::refusal(campaign("lfbo/random")), "planned contrasts: was");

    analysis({});
    CHECK_MENTIONS(planned(), ",twin,random,True,");
    CHECK_MENTIONS(analysis({"--contrasts", "twin/random"}), "named for this analysis");
    CHECK_MENTIONS(planned(), ",twin,random,False,");
    CHECK_MENTIONS(analysis({"--arms", "random,lfbo"}), "planned contrasts are left out");
    CHECK(planned().find("lfbo") == std::string::npos);
  }
}

}  // namespace
