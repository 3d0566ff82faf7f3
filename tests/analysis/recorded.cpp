#include "analysis/analysed.hpp"
#include "helpers/errors.hpp"

namespace {

using namespace tourney::detail;

TEST_SUITE("analysis") {
  TEST_CASE("the shipped study's tables follow from its runs") {
    fs::path const study = fs::path(TOURNEY_SOURCE_DIR) / "studies/recorded/h200/live";
    testing::temporary_folder const out;
    analyze_path(study, out.path());
    for (char const* const name : {"aggregate_statistics.csv", "equal_budget.csv"}) {
      auto const shipped = csv_table::read(study / "analysis" / name, {"outcome"});
      auto const again = csv_table::read(out / name, {"outcome"});
      REQUIRE(again.rows() == shipped.rows());
      for (std::size_t row = 0; row < again.rows(); ++row) {
        for (char const* const column : {"geometric_mean_ratio", "ci_low", "holm_p"}) {
          CHECK(again.number(row, again.column(column).value()).value() ==
                doctest::Approx(shipped.number(row, shipped.column(column).value()).value()));
        }
      }
    }
  }

  TEST_CASE("the manual's planned contrasts follow from the shipped runs") {
    fs::path const root(TOURNEY_SOURCE_DIR);
    std::string manual = read_file(root / "docs/replication.md");
    std::erase(manual, '*');
    std::string const rag = "contextual_rag_llm/";
    for (char const* const study : {"large_spaces", "h200", "across_gpus"}) {
      testing::temporary_folder const out;
      analyze_path(root / "studies/recorded" / study / "at_26", out.path(),
                   {.contrasts = {rag + "llm", rag + "contextual_rag_llm+placebo",
                                  rag + "hints_only", rag + "auto", "llm/auto+no_corpus"}});
      auto const table = csv_table::read(out / "planned.csv", {"outcome"});
      REQUIRE(table.rows() == 5);
      for (std::size_t row = 0; row < table.rows(); ++row) {
        auto const figure = [&](char const* name) {
          return table.number(row, table.column(name).value()).value();
        };
        auto const p = [&](char const* name) {
          return figure(name) < 0.001 ? "<0.001" : fmt::format("{:.3f}", figure(name));
        };
        CHECK_MENTIONS(manual, fmt::format("| {:.3f} ({:.3f}–{:.3f}) | {}, {}, {} | {} | {} |",
                                           figure("geometric_mean_ratio"), figure("ci_low"),
                                           figure("ci_high"), figure("wins"), figure("ties"),
                                           figure("losses"), p("holm_p"), p("family_holm_p")));
      }
    }
  }
}

}  // namespace
