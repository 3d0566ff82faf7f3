#include <doctest/doctest.h>

#include "helpers/bowl.hpp"
#include "tourney/arms/random.hpp"
#include "tourney/tune/tune.hpp"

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
    lucky_default gpu;
    auto const entry = tune_workload(gpu.recorded.workload, gpu, {.attempts = 512}, {},
                                     std::nullopt, random_search::search);
    CHECK(entry.result.config == R"({"a":32,"b":32,"c":32})");
    CHECK(entry.result.value == 10);
    CHECK(entry.result.default_value == 85);
  }
}

}  // namespace
