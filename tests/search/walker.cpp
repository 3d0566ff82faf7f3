#include <doctest/doctest.h>

#include <set>

#include "helpers/vast_space.hpp"

namespace {

using namespace tourney;

/// Up to four small knobs, and up to three rules that each tie two of them.
struct small_ruled_space {
  explicit small_ruled_space(std::uint64_t seed) {
    random_stream random(seed);
    std::vector<int> sizes(2 + random.below(3));
    for (int& size : sizes) size = 1 + static_cast<int>(random.below(9));
    std::vector<testing::level_rule> rules(random.below(4));
    for (auto& rule : rules) {
      rule = [a = random.below(sizes.size()), b = random.below(sizes.size()),
              by = 2 + random.below(3), divides = random.below(2) == 0](auto at) {
        return divides ? (at[a] + 2 * at[b]) % by == 0 : at[a] * at[b] <= 4 * by;
      };
    }
    space = testing::vast_space(sizes, rules).space;
    point levels(sizes.size());
    for (std::size_t carry = 0; carry < sizes.size();) {
      (space.admits(levels) ? valid : invalid).insert(levels);
      for (carry = 0; carry < sizes.size() && ++levels[carry] == sizes[carry]; ++carry)
        levels[carry] = 0;
    }
  }

  search_space space;
  std::set<point> valid, invalid;
};

TEST_SUITE("search") {
  TEST_CASE("an unlisted space draws, repairs and counts as its list would") {
    for (std::uint64_t seed = 0; seed < 40; ++seed) {
      CAPTURE(seed);
      small_ruled_space const made(seed);
      auto const& space = made.space;
      random_stream random(seed);
      auto const drawn = space.draw(random, 20 * made.valid.size());
      CHECK(std::set<point>(drawn.begin(), drawn.end()) == made.valid);
      CHECK(space.count().configs == doctest::Approx(double(made.valid.size())).epsilon(0.2));
      if (made.invalid.empty()) continue;
      auto const& wanted = *std::next(made.invalid.begin(), random.below(made.invalid.size()));
      auto const repaired = space.levels(space.nearest(wanted));
      CHECK(made.valid.contains(point(repaired.begin(), repaired.end())));
    }
  }

  TEST_CASE(
      "where one point in a million is valid, draws are valid and spread, and the count is near") {
    std::vector<testing::level_rule> rules;
    for (std::size_t knob = 0; knob < 12; knob += 2) {
      rules.emplace_back([knob](auto at) { return (at[knob] + 3 * at[knob + 1]) % 10 == 0; });
    }
    auto const space = testing::vast_space(std::vector<int>(12, 10), rules).space;
    random_stream random(1);
    auto const drawn = space.draw(random, 100);
    for (auto const& levels : drawn) CHECK(space.admits(levels));
    CHECK(std::set<point>(drawn.begin(), drawn.end()).size() > 90);
    CHECK(space.count().configs == doctest::Approx(1e6).epsilon(0.3));
    CHECK(!space.count().exact);
  }
}

}  // namespace
