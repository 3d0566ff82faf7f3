#include "tourney/tune/fewest_variants.hpp"

#include <doctest/doctest.h>

#include <bit>

#include "tourney/support/random.hpp"

namespace {

using namespace tourney::detail;

cost_table random_costs(tourney::random_stream& random, std::size_t shapes, std::size_t variants) {
  cost_table cost(shapes, std::vector<double>(variants));
  for (auto& shape : cost) {
    for (double& us : shape) us = random.uniform() < 0.2 ? HUGE_VAL : 1 + random.uniform();
  }
  return cost;
}

TEST_SUITE("tune") {
  TEST_CASE("no other choice of as many variants loses less") {
    constexpr std::size_t variants = 7;
    tourney::random_stream random(3);
    for (int trial = 0; trial < 50; ++trial) {
      auto const cost = random_costs(random, 9, variants);
      std::size_t const most = 1 + random.below(variants);
      auto const kept = choose_variants(cost, most);
      REQUIRE(kept.size() == most);
      for (unsigned subset = 1; subset < 1U << variants; ++subset) {
        std::vector<std::size_t> other;
        for (unsigned rest = subset; rest != 0; rest &= rest - 1) {
          other.push_back(std::countr_zero(rest));
        }
        if (other.size() == most) CHECK(total_log_cost(cost, kept) <= total_log_cost(cost, other));
      }
    }
  }

  TEST_CASE("among too many subsets to try, a variant that a shape depends on is kept") {
    tourney::random_stream random(4);
    auto cost = random_costs(random, 3, 40);
    std::fill(cost[0].begin(), cost[0].end(), HUGE_VAL);
    cost[0][17] = 1000;
    auto const kept = choose_variants(cost, 20);
    CHECK(kept.size() == 20);
    CHECK(std::count(kept.begin(), kept.end(), 17) == 1);
  }
}

}  // namespace
