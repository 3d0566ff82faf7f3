#include <doctest/doctest.h>

#include <cstring>
#include <map>
#include <set>

#include "helpers/bowl.hpp"
#include "helpers/vast_space.hpp"
#include "tourney/arms/random.hpp"

namespace {

using namespace tourney;
using namespace tourney::detail;

/// Each wait finishes the newest variant that it names.
struct newest_first final : variant_queue {
  ticket request(workload const& /*subject*/, config id) override {
    open.insert(id);
    return id;
  }
  std::optional<compile_report> poll(ticket asked) override {
    if (cached.contains(asked)) return compile_report{5, true};
    return built.contains(asked) ? std::optional(compile_report{0.25, false}) : std::nullopt;
  }
  void wait(std::span<ticket const> asked, double /*seconds*/) override {
    built.insert(asked.back());
  }
  void withdraw(ticket asked) override { CHECK(open.erase(asked) == 1); }

  std::set<ticket> open, built, cached;
};

/// A bowl whose knob `c` alone is compiled, in 1 + its level seconds. Its stride is 16.
landscape slow_to_compile() {
  auto recorded = testing::bowl(1024, 4, 2);
  auto knobs = recorded.workload.space.knobs();
  knobs[2].compiled = true;
  auto const* const rows = recorded.workload.space.levels(0).data();
  recorded.workload.space = search_space(knobs, {rows, rows + 3 * recorded.results.size()});
  for (config id = 0; id < 64; ++id) {
    recorded.results[id].compile_seconds = 1 + recorded.workload.space.levels(id)[2];
    recorded.results[id].cost_seconds = recorded.results[id].compile_seconds + 0.125;
  }
  return recorded;
}

TEST_SUITE("search") {
  TEST_CASE("in any order of calls, each proposal gets one line and each ticket is withdrawn") {
    auto const recorded = testing::bowl(1024, 4, 2);
    replay_evaluator measurer(recorded);
    for (std::uint64_t seed = 0; seed < 200; ++seed) {
      random_stream draws(seed);
      int const attempts = 1 + static_cast<int>(draws.below(100));
      int const in_flight = 1 + static_cast<int>(draws.below(8));
      newest_first compiler;
      for (int at = 0; at < 20; ++at) compiler.cached.insert(draws.below(64));
      {
        run current(recorded.workload, measurer,
                    {.limits = {.attempts = attempts}, .compiling = {&compiler, in_flight, false}});
        std::map<config, int> lines;
        int proposed = 0;
        while (!current.done()) {
          auto const id = static_cast<config>(draws.below(70));
          auto const way = draws.below(4);
          if (way == 0) {
            bool const had_some = current.pending() > 0;
            CHECK(current.next().has_value() == had_some);
            continue;
          }
          if (way == 1 && current.room() == 0) {
            CHECK_THROWS_AS(current.submit(id), error);
            continue;
          }
          if (way == 1) current.submit(id);
          if (way == 2) current.propose(id);
          if (way == 3) current.evaluate(id);
          if (way == 3 && id < 64) CHECK(current.history().back().id == id);
          if (id < 64) ++lines[id];
          CHECK(current.remaining() == attempts - ++proposed);
          CHECK(current.pending() <= in_flight - (way == 1 ? 0 : 1));
        }
        if (seed % 2 == 0) {
          current.drain();
          CHECK(current.history().size() == proposed);
          std::set<config> measured;
          for (auto const& line : current.history()) {
            if (line.id) --lines[*line.id];
            if (line.result.ok()) CHECK(measured.insert(*line.id).second);
          }
          CHECK(measured.size() == lines.size());
          for (auto const& left : lines) CHECK(left.second == 0);
        }
      }
      CHECK(compiler.open.empty());
    }
  }

  TEST_CASE("results come as variants are ready, each under the stage that proposed it") {
    auto const recorded = slow_to_compile();
    replay_evaluator measurer(recorded);
    newest_first compiler;
    compiler.cached = {16};
    run current(recorded.workload, measurer, {.compiling = {&compiler, 4, false}});
    for (config const id : {1, 16, 32}) {
      current.begin_stage(std::to_string(id));
      current.submit(id);
    }
    CHECK(current.room() == 1);
    CHECK(current.pending_configs() == std::vector<config>{1, 16, 32});
    CHECK(current.next()->result.compile_seconds == 0);
    CHECK(current.next()->result.compile_seconds == 0.25);
    CHECK(current.next()->stage == "1");
    CHECK(current.history()[0].id == 16);
    CHECK(current.state().clock.seconds() < 1);
  }

  TEST_CASE("a study pays once for each cached variant, and waits overlap") {
    auto const recorded = slow_to_compile();
    replay_evaluator measurer(recorded);
    replay_compiler compiler(recorded);
    auto const times_with = [&](int in_flight) {
      run current(recorded.workload, measurer, {.compiling = {&compiler, in_flight}});
      for (config const id : {48, 0, 49, 1}) current.propose(id);
      current.drain();
      std::vector<double> times;
      double compiling = 0;
      for (auto const& line : current.history()) {
        times.push_back(line.at_seconds);
        compiling += line.result.compile_seconds;
      }
      CHECK(compiling == 5);
      return times;
    };
    CHECK(times_with(1) == std::vector{4.125, 5.25, 5.375, 5.5});
    CHECK(times_with(4) == std::vector{1.125, 1.25, 4.125, 4.25});
  }

  TEST_CASE("what is pending when the seconds run out is dropped, but for a first result") {
    auto const recorded = slow_to_compile();
    replay_evaluator measurer(recorded);
    replay_compiler compiler(recorded);
    run current(recorded.workload, measurer, {.limits = {80, 2}, .compiling = {&compiler, 4}});
    for (config const id : {48, 0, 32}) current.submit(id);
    current.drain();
    CHECK(current.history().size() == 1);
    CHECK(current.state().clock.seconds() == 2);
    CHECK((current.done() && current.pending() == 0));

    run brief(recorded.workload, measurer, {.limits = {80, 1}, .compiling = {&compiler, 4}});
    CHECK(brief.evaluate(config{48}).ok());
  }

  TEST_CASE("a run goes on where one rule passes a point in a million, with no slope to climb") {
    auto const subject = testing::vast_space({1000, 1000, 1000, 1000}, {[](auto at) {
                                               std::uint64_t packed = 0;
                                               std::memcpy(&packed, at.data(), sizeof packed);
                                               return random_stream(packed).below(1'000'000) == 0;
                                             }});
    testing::vast_bowl measurer;
    run current(subject, measurer, {.limits = {8}});
    random_search::search(current);
    CHECK(ranked_trials(current).size() == 8);
  }

  TEST_CASE("a run ends where an unlisted space holds only a few configs") {
    auto const subject = testing::vast_space(
        {100, 100, 100}, {[](auto at) { return at[0] == 7; }, [](auto at) { return at[1] < 2; },
                          [](auto at) { return at[2] % 40 == 0; }});
    testing::vast_bowl measurer;
    run current(subject, measurer, {});
    random_search::search(current);
    CHECK(current.history().size() == 6);
    CHECK_THROWS_AS(current.draw_untried(), budget_spent);
  }
}

}  // namespace
