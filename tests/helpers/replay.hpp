#pragma once

#include <cstdint>
#include <set>
#include <vector>

#include "tourney/arms/arm.hpp"
#include "tourney/records/landscape.hpp"

namespace testing {

/// A run on a landscape, which must outlive it.
struct replay {
  replay(tourney::detail::landscape const& recorded, int attempts, std::uint64_t seed = 1000)
      : answers(recorded),
        current(recorded.workload, answers, {.limits = {.attempts = attempts}, .seed = seed}) {}

  /// The configs proposed, in order.
  [[nodiscard]] std::vector<tourney::config> configs() const {
    std::vector<tourney::config> ids;
    for (auto const& line : current.history()) {
      if (line.id) ids.push_back(*line.id);
    }
    return ids;
  }

  [[nodiscard]] std::size_t distinct() const {
    auto const ids = configs();
    return std::set<tourney::config>(ids.begin(), ids.end()).size();
  }

  [[nodiscard]] double best_us() const { return current.best()->result.us; }

  tourney::detail::replay_evaluator answers;
  tourney::run current;
};

}  // namespace testing
