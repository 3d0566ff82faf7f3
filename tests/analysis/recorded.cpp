#include "analysis/analysed.hpp"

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
}

}  // namespace
