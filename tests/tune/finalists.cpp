#include <doctest/doctest.h>

#include "helpers/bowl.hpp"
#include "tourney/arms/random.hpp"
#include "tourney/tune/verdict.hpp"

namespace {

using namespace tourney;
using namespace tourney::detail;

/// The slow default config looks fastest during the search.
struct lucky_default final : evaluator {
  measurement measure(workload const& subject, config id, double /*best_us*/) override {
    return id == subject.space.default_config() ? measurement{.us = 1} : recorded.results[id];
  }
  std::vector<measurement> compare(workload const& subject, std::span<config const> ids) override {
    return replay_evaluator(recorded).compare(subject, ids);
  }
  landscape recorded = testing::bowl();
};

TEST_SUITE("tune") {
  TEST_CASE("a lucky measurement does not win, and the times reported are fresh") {
    auto const gpu = std::make_shared<lucky_default>();
    venue const place{gpu->recorded.workload, {gpu}};
    auto const tuning = crown_winner(
        place, drive(place, {"random", 0, random_search::search}, {.attempts = 512}, 1));
    CHECK(tuning.leaders[0] == R"({"a":32,"b":32,"c":32})");
    CHECK(tuning.value == 10);
    CHECK(tuning.default_value == 85);
  }

  TEST_CASE("an earlier winner stays unless it is beaten beyond noise, or fails") {
    auto const winner_against = [](measurement const& holder) {
      auto const gpu = std::make_shared<lucky_default>();
      constexpr config earlier = 5;
      gpu->recorded.results[earlier] = holder;
      venue const place{gpu->recorded.workload, {gpu}};
      auto const searched =
          drive(place, {"random", 0, random_search::search}, {.attempts = 512}, 1);
      auto const tuning = crown_winner(place, searched, {earlier});
      CHECK((tuning.leaders[0] == config_text(place.subject.space, earlier)) ==
            (tuning.value != 10));
      return tuning.value;
    };
    CHECK(winner_against({.us = 10.09}) == 10.09);
    CHECK(winner_against({.us = 10.2}) == 10);
    CHECK(winner_against({.us = 10.2, .samples = 30, .spread = 0.05}) == 10.2);
    CHECK(winner_against({.status = outcome::wrong}) == 10);
  }
}

}  // namespace
