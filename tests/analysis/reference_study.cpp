#include <doctest/doctest.h>

#include <string>
#include <vector>

#include "helpers/errors.hpp"
#include "helpers/public_data.hpp"
#include "helpers/temporary_folder.hpp"
#include "tourney/analysis/analyze.hpp"
#include "tourney/support/csv.hpp"

namespace {

using namespace tourney::detail;

fs::path const reference = fs::path(TOURNEY_SHARED_DIR) / "reference-study";

/// The reference's columns come first, in its order, and every cell agrees.
void check_same_table(fs::path const& out, std::string const& name, std::string const& key) {
  auto const theirs = csv_table::read(reference / name, {key});
  auto const ours = csv_table::read(out / name, {key});
  REQUIRE(ours.rows() == theirs.rows());
  for (std::size_t column = 0; column < theirs.header().size(); ++column) {
    std::string const heading = theirs.header()[column];
    REQUIRE(ours.header().at(column) == heading);
    for (std::size_t row = 0; row < ours.rows(); ++row) {
      if (ours.text(row, column) == theirs.text(row, column)) continue;
      INFO(name, ", line ", ours.line(row), ", ", heading);
      double const tolerance = heading.starts_with("ci_") ? 0.005 : 1e-10;
      CHECK(ours.number(row, column).value() ==
            doctest::Approx(theirs.number(row, column).value()).epsilon(tolerance).scale(1e-3));
    }
  }
}

}  // namespace

TEST_SUITE("analysis") {
  PUBLIC_DATA_CASE("reference: its tables follow from its runs", "reference-study") {
    testing::temporary_folder const out;
    auto const text = analyze_path(reference / "per_run.csv", out.path());
    CHECK_MENTIONS(text, "0.981  ");
    check_same_table(out.path(), "aggregate_statistics.csv", "outcome");
    for (auto const* name :
         {"per_arm_summary.csv", "per_kernel_arm.csv", "reliability.csv", "cost.csv"}) {
      check_same_table(out.path(), name, "arm");
    }

    auto const figure = [&](char const* name, std::size_t row, std::string const& column) {
      auto const table = csv_table::read(out / name, {column});
      return doctest::Approx(table.number(row, *table.column(column)).value()).epsilon(3e-4);
    };
    CHECK(figure("aggregate_statistics.csv", 4, "family_wilcoxon_p") == 0.0674);
    CHECK(figure("retrieval.csv", 0, "treated_runs") == 75);
    CHECK(figure("retrieval.csv", 0, "treated_kernels") == 15);
    CHECK(figure("retrieval.csv", 0, "treated_geometric_mean_ratio") == 0.967);
    CHECK(figure("retrieval.csv", 0, "untreated_geometric_mean_ratio") == 0.993);
  }
}
