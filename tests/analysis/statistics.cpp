#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "helpers/bowl.hpp"
#include "helpers/errors.hpp"
#include "helpers/replay.hpp"
#include "studies/examples/own_statistic.hpp"
#include "tourney/analysis/effect.hpp"
#include "tourney/arms/random.hpp"

namespace {

using namespace tourney::detail::stats;
using doctest::Approx;

auto const quick = tourney::detail::erase_statistics(
    tourney::paired<tourney::wilcoxon, tourney::bootstrap<2000>>{});

/// The two-sided p by its definition: ranks by counting, and every choice of signs.
double p_by_enumeration(std::vector<double> values) {
  std::erase(values, 0.0);
  std::vector<double> ranks;
  double observed = 0;
  for (double const value : values) {
    double rank = 0.5;
    for (double const other : values) {
      rank += std::abs(other) < std::abs(value) ? 1 : std::abs(other) == std::abs(value) ? 0.5 : 0;
    }
    ranks.push_back(rank);
    observed += std::copysign(rank, value);
  }
  double extreme = 0;
  for (unsigned signs = 0; signs < 1U << values.size(); ++signs) {
    double sum = 0;
    for (std::size_t at = 0; at < ranks.size(); ++at) {
      sum += (signs >> at) % 2 == 1 ? ranks[at] : -ranks[at];
    }
    extreme += std::abs(sum) >= std::abs(observed) ? 1 : 0;
  }
  return extreme / (1U << values.size());
}

}  // namespace

TEST_SUITE("analysis") {
  TEST_CASE("averages are empty without values") {
    CHECK(!median({}));
    CHECK(!geometric_mean({}));
    CHECK(median({9, 1, 3}) == 3.0);
    CHECK(median({9, 1, 3, 4}) == 3.5);
    CHECK(*geometric_mean({2, 8}) == Approx(4));
  }

  TEST_CASE("the exact test agrees with enumeration, ties and zeros included") {
    tourney::random_stream random(7);
    for (int trial = 0; trial < 300; ++trial) {
      std::vector<double> values(1 + random.below(10));
      for (double& value : values) value = static_cast<double>(random.below(11)) - 4;
      auto const test = signed_rank_test(values);
      CHECK(test.p == Approx(p_by_enumeration(values)).epsilon(1e-12));
      CHECK(test.negative + test.zero + test.positive == values.size());

      for (double& value : values) value = -value;
      auto const mirrored = signed_rank_test(values);
      CHECK(mirrored.p == test.p);
      CHECK(mirrored.rank_biserial == Approx(-test.rank_biserial));
    }
  }

  TEST_CASE("past 50 pairs the normal approximation takes over") {
    std::vector<double> values;
    for (int rank = 1; rank <= 60; ++rank) values.push_back(rank <= 35 ? -rank : rank);
    double const z = (60 * 61 / 4.0 - 35 * 36 / 2.0) / std::sqrt(60 * 61 * 121 / 24.0);
    CHECK(signed_rank_test(values).p == Approx(std::erfc(z / std::sqrt(2.0))));
    CHECK(signed_rank_test(std::vector<double>(50, -1)).p == std::ldexp(1.0, -49));
  }

  TEST_CASE("the interval is that of the resampled mean, whatever the order") {
    // The sum of 21 draws is binomial with a chance of a third: its 2.5% points are 3 and 11.
    std::vector<double> values(21, 0);
    std::fill_n(values.begin(), 7, 21);
    auto const ends = tourney::bootstrap<>::interval(values);
    CHECK(ends.low == 3);
    CHECK(ends.high == 11);

    tourney::random_stream random(3);
    for (double& value : values) value = random.uniform();
    double const low = bootstrap_mean(values, 1000).low;
    random.shuffle(values);
    CHECK(bootstrap_mean(values, 1000).low == low);
  }

  TEST_CASE("Holm's correction steps down, never falls, and ignores what has no test") {
    std::vector<effect> effects(5);
    effects[0].p = 0.04;
    effects[1].p = 0.01;
    effects[2].p = 0.03;
    effects[3].p = 0.6;
    correct({&effects[0], &effects[1], &effects[2], &effects[3], &effects[4]}, quick);
    CHECK(*effects[1].corrected_p == Approx(0.04));
    CHECK(*effects[2].corrected_p == Approx(0.09));
    CHECK(*effects[0].corrected_p == Approx(0.09));
    CHECK(*effects[3].corrected_p == Approx(0.6));
    CHECK(!effects[4].corrected_p);
  }

  TEST_CASE("one unit has no interval, and only ties are no finding") {
    CHECK(!estimate({0.5}, quick).low);
    auto tied = estimate(std::vector<double>(20, 0), quick);
    correct({&tied}, quick);
    CHECK(tied.ratio == 1.0);
    CHECK(tied.ties == 20);
    CHECK(!tied.clear());
  }

  TEST_CASE("a user's test or correction that gives no chance is refused by name") {
    auto broken = quick;
    broken.test = {"mine", "", [](std::span<double const>) { return NAN; }};
    CHECK_MENTIONS(testing::error_of([&] { estimate({1, 2}, broken); }), "mine gave");
    broken.correction = {"short", "",
                         [](std::vector<double> const&) { return std::vector<double>(); }};
    CHECK_MENTIONS(testing::error_of([&] { corrected({0.5}, broken); }), "short must give");
  }

  TEST_CASE("the example's sign test gives the binomial tail") {
    CHECK(sign_test::p_value(std::vector<double>{-1, -2, -3, -4, -5, -6, -7, 8, 0}) ==
          Approx(2.0 * (1 + 8) / 256));
    CHECK(sign_test::p_value(std::vector<double>{0, 0}) == 1);
  }

  TEST_CASE("calibration: an arm replayed against itself is rarely told apart") {
    auto recorded = testing::bowl();
    tourney::random_stream random(11);
    for (auto& result : recorded.results) result.us *= 1 + 0.1 * random.uniform();
    auto const search = [&] {
      testing::replay replay(recorded, 2, random.bits());
      tourney::random_search::search(replay.current);
      return replay.best_us();
    };
    int rejected = 0;
    int missed = 0;
    for (int study = 0; study < 1000; ++study) {
      std::vector<double> log_ratios(33);
      for (double& workload : log_ratios) {
        std::vector<double> ratios(5);
        for (double& ratio : ratios) {
          ratio = search();
          ratio /= search();
        }
        workload = std::log(*median(ratios));
      }
      auto const found = estimate(log_ratios, quick);
      rejected += *found.p < significance ? 1 : 0;
      missed += *found.low > 1 || *found.high < 1 ? 1 : 0;
    }
    CHECK(rejected <= 70);
    CHECK(rejected >= 30);
    CHECK(missed <= 90);
  }
}
