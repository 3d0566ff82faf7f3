#include <doctest/doctest.h>

#include <cstdint>
#include <vector>

#include "../../studies/examples/own_arm.hpp"
#include "helpers/bowl.hpp"
#include "helpers/replay.hpp"
#include "helpers/vast_space.hpp"
#include "tourney/arms/auto.hpp"
#include "tourney/arms/lfbo.hpp"
#include "tourney/arms/random.hpp"

namespace {

using namespace tourney;
using namespace tourney::detail;

/// The mean time above the optimum's, over five seeds.
template <arm Arm>
double mean_excess(landscape const& recorded, int attempts) {
  constexpr int seeds = 5;
  double total = 0;
  for (std::uint64_t seed = 0; seed < seeds; ++seed) {
    testing::replay played(recorded, attempts, seed);
    Arm{}.search(played.current);
    total += played.best_us() - recorded.results[*recorded.optimum()].us;
  }
  return total / seeds;
}

/// Its one hint has this level for each knob.
template <level Level>
struct points_to {
  static std::string describe() { return "fixed"; }
  static retrieval lookup(workload const& subject) {
    return {1, {{"other", "", 1, 1, {{*subject.space.find(point(3, Level)), 1}}}}};
  }
};

/// A sparse space of up to four knobs of any kind, with ties and failures.
landscape ragged(std::uint64_t seed) {
  random_stream random(seed);
  std::vector<knob_info> knobs(1 + random.below(4));
  std::size_t product = 1;
  for (auto& knob : knobs) {
    auto const kind = random.below(3) == 0 ? knob_value::kind::name : knob_value::kind::number;
    double const first = static_cast<double>(random.below(4)) - 1;
    knob.values.resize(1 + random.below(knobs.size() == 1 ? 50 : 4));
    for (std::size_t at = 0; at < knob.values.size(); ++at) {
      knob.values[at] = {kind, first + static_cast<double>(at), ""};
    }
    random.shuffle(knob.values);
    product *= knob.values.size();
  }
  landscape made;
  std::vector<level> table;
  double const failing = static_cast<double>(random.below(3)) / 2;
  for (std::size_t index = 0; index < product; index += 1 + random.below(3)) {
    std::size_t rest = index;
    for (auto const& knob : knobs) {
      table.push_back(static_cast<level>(rest % knob.values.size()));
      rest /= knob.values.size();
    }
    made.results.push_back({random.uniform() < failing ? outcome::crashed : outcome::measured,
                            static_cast<double>(1 + random.below(3))});
  }
  made.workload.space = search_space(knobs, table);
  return made;
}

}  // namespace

TEST_SUITE("arms") {
  TEST_CASE_TEMPLATE("a search beats random draws on a bowl", Arm, lfbo<>, auto_search,
                     hill_climber) {
    auto const bowl = testing::bowl(1024, 16);
    CHECK(mean_excess<Arm>(bowl, 80) < mean_excess<random_search>(bowl, 80) / 2);
  }

  TEST_CASE_TEMPLATE("a search wastes no attempt on any space, and a seed repeats", Arm, lfbo<>,
                     auto_search, hill_climber) {
    for (std::uint64_t seed = 0; seed < 20; ++seed) {
      CAPTURE(seed);
      auto const recorded = ragged(seed);
      testing::replay played(recorded, 36, seed);
      testing::replay again(recorded, 36, seed);
      Arm{}.search(played.current);
      Arm{}.search(again.current);
      CHECK(played.current.history().size() == std::min<std::size_t>(36, recorded.results.size()));
      CHECK(played.distinct() == played.current.history().size());
      CHECK(played.configs() == again.configs());
    }
  }

  TEST_CASE_TEMPLATE("a search keeps its proposals in flight, and wastes none", Arm, random_search,
                     lfbo<>, auto_search) {
    for (std::uint64_t seed = 0; seed < 10; ++seed) {
      CAPTURE(seed);
      auto recorded = seed == 0 ? testing::bowl() : ragged(seed);
      for (auto& result : recorded.results) result.cost_seconds = result.compile_seconds = 1;
      replay_evaluator answers(recorded);
      replay_compiler compiler(recorded);
      auto knobs = recorded.workload.space.knobs();
      for (auto& knob : knobs) knob.compiled = true;
      auto const* const rows = recorded.workload.space.levels(0).data();
      recorded.workload.space = search_space(
          knobs, {rows, rows + knobs.size() * recorded.results.size()}, point(knobs.size()));
      run current(recorded.workload, answers,
                  {.limits = {48}, .seed = seed, .compiling = {&compiler, 16}});
      Arm{}.search(current);
      current.drain();
      std::size_t const expected = std::min<std::size_t>(48, recorded.results.size());
      CHECK(current.history().size() == expected);
      CHECK(ranked_trials(current).size() == expected);
      CHECK(current.state().clock.seconds() == (expected + 15) / 16);
    }
  }

  TEST_CASE_TEMPLATE(
      "a search beats random draws among 10^15 points, and names only what it proposes", Arm,
      lfbo<>, auto_search) {
    auto const excess = [](auto&& strategy) {
      auto const subject = testing::vast_space({65'535, 65'535, 4096, 64},
                                               {[](auto at) { return at[0] % 32 == 0; },
                                                [](auto at) { return (at[2] + at[3]) % 8 == 0; }});
      testing::vast_bowl bowl;
      run current(subject, bowl, {.limits = {200}});
      strategy.search(current);
      CHECK(ranked_trials(current).size() == 200);
      CHECK(!subject.space.contains(201));
      return current.best()->result.us - 10;
    };
    CHECK(excess(Arm{}) < excess(random_search{}) / 2);
  }

  TEST_CASE_TEMPLATE("a search ends where an unlisted space holds only a few configs", Arm, lfbo<>,
                     auto_search) {
    auto const subject = testing::vast_space(
        {40, 40, 40}, {[](auto at) { return at[0] == 7; }, [](auto at) { return at[1] < 2; },
                       [](auto at) { return at[2] % 10 == 0; }});
    testing::vast_bowl bowl;
    run current(subject, bowl, {});
    Arm{}.search(current);
    CHECK(current.history().size() == 8);
    CHECK(ranked_trials(current).size() == 8);
  }

  TEST_CASE("auto does better on a bowl in 26 attempts than random draws in 80") {
    auto const bowl = testing::bowl(1024, 16);
    CHECK(mean_excess<auto_search>(bowl, 26) < mean_excess<random_search>(bowl, 80));
  }

  TEST_CASE("auto starts from the default, and a longer run extends a shorter one") {
    auto const bowl = testing::bowl();
    testing::replay brief(bowl, 12);
    testing::replay longer(bowl, 110);
    auto_search{}.search(brief.current);
    auto_search{}.search(longer.current);
    auto start = longer.configs();
    start.resize(12);
    CHECK(start == brief.configs());
    CHECK(start[0] == bowl.workload.space.default_config());
    CHECK(longer.distinct() == 110);
    CHECK(!longer.current.state().notes.tier);
  }

  TEST_CASE("auto gives up its liking for powers of two where they are slow") {
    auto recorded = testing::bowl(1024, 12);
    auto knobs = recorded.workload.space.knobs();
    for (auto& knob : knobs) {
      for (std::size_t at = 0; at < knob.values.size(); ++at) {
        knob.values[at].number = static_cast<double>(at + 1);  // The optimum is at 6, 6, 6.
      }
    }
    auto const rows = recorded.workload.space.levels(0).data();
    recorded.workload.space = search_space(knobs, {rows, rows + 3 * recorded.results.size()});
    CHECK(mean_excess<auto_search>(recorded, 40) < 0.5);
  }

  TEST_CASE("auto starts where its retriever points, and leaves if that does not pay") {
    auto const bowl = testing::bowl(1024, 16);
    CHECK(mean_excess<auto_with<points_to<5>>>(bowl, 2) == 0);
    CHECK(mean_excess<auto_with<points_to<14>>>(bowl, 60) < 1);
  }

  TEST_CASE("auto learns to avoid a region that fails") {
    auto recorded = testing::bowl(1024, 12, 3);
    for (config id = 0; id < recorded.results.size(); ++id) {
      if (recorded.workload.space.levels(id)[0] > 3) recorded.results[id].status = outcome::crashed;
    }
    testing::replay played(recorded, 40);
    auto_search{}.search(played.current);
    CHECK(count_correct(ranked_trials(played.current)) > 20);  // Random draws would give 13.
    CHECK(played.best_us() == 10);
  }
}
