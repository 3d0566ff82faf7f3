#include <doctest/doctest.h>

#include <set>

#include "helpers/bowl.hpp"
#include "tourney/arms/random.hpp"

namespace {

using namespace tourney;
using namespace tourney::detail;

TEST_SUITE("search") {
  TEST_CASE(
      "whatever an arm proposes, each proposal costs one attempt and none is measured twice") {
    auto recorded = testing::bowl(1024, 4, 2);
    for (config id = 0; id < 64; id += 5) recorded.results[id] = failure(outcome::wrong, "");
    replay_evaluator measurer(recorded);
    for (std::uint64_t seed = 0; seed < 200; ++seed) {
      random_stream draws(seed);
      int const attempts = 1 + static_cast<int>(draws.below(120));
      run current(recorded.workload, measurer, {.limits = {.attempts = attempts}, .seed = seed});
      std::set<config> distinct;
      std::optional<double> best;
      while (!current.done()) {
        auto const id = static_cast<config>(draws.below(70));
        int const before = current.remaining();
        outcome const status = current.evaluate(id).status;
        CHECK(current.remaining() == before - 1);
        if (id >= 64) {
          CHECK(status == outcome::invalid);
        } else if (!distinct.insert(id).second) {
          CHECK(status == outcome::duplicate);
        } else if (recorded.results[id].ok()) {
          best = std::min(best.value_or(1e9), recorded.results[id].us);
        }
      }
      CHECK(current.history().size() == attempts);
      CHECK((current.best() ? std::optional(current.best()->result.us) : std::nullopt) == best);
      CHECK_THROWS_AS(current.evaluate(config{0}), budget_spent);
    }
  }

  TEST_CASE("a run ends when its space is used up") {
    auto const recorded = testing::bowl(1024, 2, 1);
    replay_evaluator measurer(recorded);
    run current(recorded.workload, measurer, {.limits = {.attempts = 100}});
    random_search::search(current);
    CHECK(current.history().size() == 8);
    CHECK(current.best()->id == recorded.optimum());
  }

  TEST_CASE("a replayed clock counts costs, and a wait overlaps them") {
    run_clock clock(timekeeping::replayed);
    clock.charge(2);
    clock.advance_to(1);
    CHECK(clock.seconds() == 2);
    clock.advance_to(5);
    CHECK(clock.seconds() == 5);
  }
}

}  // namespace
