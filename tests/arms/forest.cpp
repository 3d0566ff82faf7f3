#include <doctest/doctest.h>

#include <cmath>
#include <vector>

#include "helpers/bowl.hpp"
#include "tourney/arms/random_forest.hpp"

namespace {

using namespace tourney;

static_assert(surrogate<random_forest>);

/// Every third config of the space, labelled by `is_good(levels)`.
template <class IsGood>
random_forest forest_for(search_space const& space, IsGood const& is_good) {
  std::vector<example> examples;
  for (config id = 0; id < space.size(); id += 3)
    examples.push_back({id, is_good(space.levels(id))});
  random_stream random(7);
  random_forest forest;
  forest.fit(space, examples, random);
  return forest;
}

}  // namespace

TEST_SUITE("arms") {
  TEST_CASE("log loss is weight times entropy") {
    CHECK(detail::class_weights{2, 2}.log_loss() == doctest::Approx(4 * std::log(2)));
    CHECK(detail::class_weights{3, 0}.log_loss() == 0);
  }

  TEST_CASE("a forest learns two knobs that act only together") {
    auto const space = testing::bowl().workload.space;
    auto const is_good = [](std::span<level const> at) { return (at[0] < 4) != (at[2] < 4); };
    auto const forest = forest_for(space, is_good);
    int right = 0;
    int unseen = 0;
    for (config id = 1; id < space.size(); id += 3, ++unseen) {
      right += (forest.predict(space.levels(id)).probability > 0.5) == is_good(space.levels(id));
    }
    CHECK(right > 0.9 * unseen);
  }

  TEST_CASE("its trees split on the knob that matters, and give like configs like leaves") {
    auto const space = testing::bowl().workload.space;
    auto const forest = forest_for(space, [](std::span<level const> at) { return at[1] >= 6; });
    std::vector<level> const good{3, 7, 3};
    random_stream random(1);
    for (int draw = 0; draw < 50; ++draw) {
      auto const knobs = forest.deciding_knobs(good, random);
      CHECK(std::count(knobs.begin(), knobs.end(), 1) == 1);
    }
    auto const leaves = forest.predict(good).leaves;
    CHECK(leaves.size() == 100);
    CHECK(leaves != forest.predict(std::vector<level>{3, 0, 3}).leaves);
  }

  TEST_CASE("weights decide between examples that no split can part") {
    auto const space = testing::bowl().workload.space;
    random_stream random(1);
    detail::decision_tree const tree(space, {{9, true, 3}, {9, false, 1}}, random);
    CHECK(tree.probability(tree.descend(space.levels(9), [](std::size_t) {})) == 0.75);
  }
}
