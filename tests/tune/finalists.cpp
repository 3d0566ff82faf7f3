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
}

}  // namespace
