// Times how long the built-in searches take to choose a config. See docs/search.md.

#include <fmt/format.h>
#include <sys/resource.h>

#include <cmath>
#include <ctime>
#include <string>
#include <vector>

#include "tourney/arms/auto.hpp"
#include "tourney/arms/lfbo.hpp"
#include "tourney/records/landscape.hpp"

namespace {

using namespace tourney;
using namespace tourney::detail;

/// About `configs` random points of a grid of 8 knobs with 5 values, on a rough bowl.
landscape synthetic_landscape(double configs) {
  constexpr std::size_t values = 5;
  std::vector<knob_info> knobs(8);
  std::size_t grid = 1;
  for (auto& knob : knobs) {
    for (int const value : {1, 2, 3, 4, 8}) {
      knob.values.push_back({knob_value::kind::number, 1.0 * value, std::to_string(value)});
    }
    grid *= values;
  }
  random_stream random(1);
  landscape made;
  std::vector<level> table;
  for (std::size_t point = 0; point < grid; ++point) {
    if (random.uniform() * static_cast<double>(grid) >= configs) continue;
    double us = 10 + 3 * random.uniform();
    for (std::size_t step = 1; step < grid; step *= values) {
      table.push_back(static_cast<level>(point / step % values));
      us += std::abs(table.back() - 3);
    }
    made.results.push_back({.us = us});
  }
  made.workload.space = search_space(knobs, table);
  return made;
}

template <arm Arm>
void time_choices(landscape const& recorded, int attempts) {
  int const runs = 1 + 800 / attempts;
  replay_evaluator answers(recorded);
  auto const start = std::clock();
  for (int seed = 0; seed < runs; ++seed) {
    run current(recorded.workload, answers,
                {.limits = {.attempts = attempts}, .seed = static_cast<std::uint64_t>(seed)});
    Arm{}.search(current);
  }
  double const ms = 1e3 * static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  fmt::print("{}: {} configs, {} attempts: {:.2f} ms of CPU a choice, peak memory {} MiB\n",
             Arm::traits.name, recorded.results.size(), attempts, ms / runs / attempts,
             usage.ru_maxrss / 1024);
}

}  // namespace

int main() {
  for (double const configs : {18'000, 180'000}) {
    auto const recorded = synthetic_landscape(configs);
    for (int const attempts : {80, 1000}) {
      time_choices<lfbo<>>(recorded, attempts);
      time_choices<auto_search>(recorded, attempts);
    }
  }
}
