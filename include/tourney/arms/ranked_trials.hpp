#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <span>
#include <vector>

#include "tourney/search/run.hpp"

namespace tourney::detail {

/// A config that was evaluated, with its time: infinite if it failed.
struct trial {
  config id = 0;
  double us = 0;
};

/// The run's distinct configs, fastest first, and in order of attempt among equals.
inline std::vector<trial> ranked_trials(run const& current) {
  std::vector<trial> trials;
  for (auto const& line : current.history()) {
    if (!line.id || line.result.status == outcome::duplicate) continue;
    trials.push_back({*line.id, line.result.ok() ? line.result.us : HUGE_VAL});
  }
  std::stable_sort(trials.begin(), trials.end(), [](trial a, trial b) { return a.us < b.us; });
  return trials;
}

/// It does nothing if the space turns out to be used up, and the run is then done.
inline void propose_at_random(run& current) {
  if (auto const id = current.find_untried()) current.propose(*id);
}

/// The default and random configs, `count` in all. Arms with one seed get the same ones.
inline void measure_opening(run& current, int count) {
  current.begin_stage("initial");
  int const left_after = current.remaining() - count;
  current.propose_default();
  while (current.remaining() > left_after && !current.done()) propose_at_random(current);
  current.drain();
}

inline std::size_t count_correct(std::span<trial const> trials) {
  return std::count_if(trials.begin(), trials.end(), [](trial one) { return one.us < HUGE_VAL; });
}

}  // namespace tourney::detail
