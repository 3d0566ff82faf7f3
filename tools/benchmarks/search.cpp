// Times how long the built-in searches take to choose a config. See docs/search.md.

#include <fmt/format.h>
#include <sys/resource.h>

#include <algorithm>
#include <cmath>
#include <ctime>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "tourney/arms/auto.hpp"
#include "tourney/arms/lfbo.hpp"
#include "tourney/arms/random.hpp"

namespace {

using namespace tourney;
using namespace tourney::detail;

std::vector<knob_info> ranges(std::vector<int> const& sizes) {
  std::vector<knob_info> knobs;
  for (int const size : sizes) {
    auto& values = knobs.emplace_back().values;
    for (int value = 1; value <= size; ++value) {
      values.push_back({knob_value::kind::number, 1.0 * value, std::to_string(value)});
    }
  }
  return knobs;
}

/// About `configs` random points of a grid of 8 knobs with 5 values.
search_space listed_space(double configs) {
  constexpr std::size_t values = 5;
  constexpr std::size_t grid = 390'625;
  random_stream random(1);
  std::vector<level> table;
  for (std::size_t index = 0; index < grid; ++index) {
    if (random.uniform() * grid >= configs) continue;
    for (std::size_t step = 1; step < grid; step *= values)
      table.push_back(static_cast<level>(index / step % values));
  }
  return {ranges(std::vector<int>(8, values)), table};
}

/// Each rule ties two knobs together, and passes one point in `rarity`.
struct paired_rules final : space_model {
  paired_rules(std::size_t rule_count, int one_in) : count(rule_count), rarity(one_in) {}

  [[nodiscard]] std::size_t rules() const override { return count; }
  [[nodiscard]] std::size_t rules_met(std::span<level const> levels) const override {
    std::size_t met = 0;
    while (met < count && (levels[2 * met] + 3 * levels[2 * met + 1]) % rarity == 0) ++met;
    return met;
  }

  std::size_t count;
  int rarity;
};

/// A rough bowl. It notes the longest stretch of processor time between two of its calls.
struct timed_bowl final : evaluator {
  measurement measure(workload const& subject, config id, double /*best_us*/) override {
    longest = std::max(longest, std::clock() - std::exchange(last, std::clock()));
    double us = 10;
    std::uint64_t mixed = 0;
    auto const levels = subject.space.levels(id);
    for (std::size_t knob = 0; knob < levels.size(); ++knob) {
      us += 4 * std::abs(levels[knob] / double(subject.space.knobs()[knob].values.size()) - 0.6);
      mixed = random_stream(mixed + levels[knob]).bits();
    }
    return {.us = us + random_stream(mixed).uniform()};
  }

  std::vector<measurement> compare(workload const& /*subject*/,
                                   std::span<config const> /*finalists*/) override {
    return {};
  }

  std::clock_t last = std::clock();
  std::clock_t longest = 0;
};

/// Variants are ready only when they are waited for, so a run keeps all that it may in flight.
struct slow_compiler final : variant_queue {
  ticket request(workload const& /*subject*/, config id) override { return id; }
  std::optional<compile_report> poll(ticket asked) override {
    return asked == ready ? std::optional(compile_report{}) : std::nullopt;
  }
  void wait(std::span<ticket const> asked, double /*seconds*/) override { ready = asked[0]; }
  void withdraw(ticket /*asked*/) override { ready.reset(); }

  std::optional<ticket> ready;
};

template <arm Arm>
void time_choices(std::string const& name, workload const& subject, int attempts, int in_flight) {
  int const runs = 1 + 800 / attempts;
  timed_bowl bowl;
  slow_compiler compiler;
  auto const start = std::clock();
  for (int seed = 0; seed < runs; ++seed) {
    run current(subject, bowl,
                {.limits = {.attempts = attempts},
                 .seed = static_cast<std::uint64_t>(seed),
                 .compiling = {&compiler, in_flight}});
    Arm{}.search(current);
    current.drain();
  }
  auto const ms = [](std::clock_t ticks) {
    return 1e3 * static_cast<double>(ticks) / CLOCKS_PER_SEC;
  };
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  fmt::print(
      "{}: {}, {} attempts, {} in flight: {:.2f} ms of CPU a choice, {:.1f} at most between "
      "results, peak memory {} MiB\n",
      Arm::traits.name, name, attempts, in_flight, ms(std::clock() - start) / runs / attempts,
      ms(bowl.longest), usage.ru_maxrss / 1024);
}

void time_arms(std::string const& name, search_space space, int attempts, int in_flight) {
  workload subject;
  subject.space = std::move(space);
  time_choices<random_search>(name, subject, attempts, in_flight);
  time_choices<lfbo<>>(name, subject, attempts, in_flight);
  time_choices<auto_search>(name, subject, attempts, in_flight);
}

void time_unlisted(std::string const& name, std::vector<int> const& sizes, std::size_t rules,
                   int rarity) {
  search_space const space(ranges(sizes), std::make_shared<paired_rules>(rules, rarity));
  for (int const in_flight : {1, 16}) time_arms(name, space, 100, in_flight);
}

}  // namespace

int main() {
  std::vector<int> const twelve(12, 10);
  time_unlisted("10^12 points in 12 knobs, all valid", twelve, 0, 1);
  time_unlisted("10^12 points in 12 knobs, one in 10^6 valid", twelve, 6, 10);
  time_unlisted("10^12 points in 4 knobs, one in 10^6 valid", {1000, 1000, 1000, 1000}, 2, 1000);
  time_unlisted("10^15 points in 4 knobs, one in 10^6 valid", {65'535, 65'535, 65'535, 4}, 2, 1000);
  for (int const attempts : {80, 800, 8000})
    time_arms("18,000 listed", listed_space(18'000), attempts, 1);
  time_arms("180,000 listed", listed_space(180'000), 800, 1);
}
