#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <string>
#include <vector>

#include "tourney/analysis/effect.hpp"
#include "tourney/analysis/grid.hpp"
#include "tourney/support/parallel.hpp"

namespace tourney::detail::analysis {

/// A positive figure of a run that counts, of which less is better.
struct measure {
  std::string name;
  std::function<number(run_row const&)> of;
  bool includes_llm_wait = false;
};

inline measure latency_measure() { return {"selected_latency_ms", &run_row::latency}; }
inline measure readiness_measure() { return {"readiness_seconds", &run_row::readiness, true}; }

/// One arm over another, on one measure.
struct contrast {
  std::string outcome, numerator, denominator;
  std::vector<number> log_ratios;  ///< By workload.
  int matched_blocks = 0;
  bool llm_wait_missing = false;
  stats::effect by_workload, by_family;

  /// Whichever way up.
  [[nodiscard]] bool is_between(std::string const& one, std::string const& other) const {
    return std::minmax(numerator, denominator) == std::minmax(one, other);
  }
};

/// Once a contrast is tested, its figures are all that most tables need.
inline contrast without_log_ratios(contrast pair) {
  pair.log_ratios = std::vector<number>();
  return pair;
}

/// Per workload, the median ratio over the repetitions where both arms count.
inline contrast pair_up(run_grid const& grid, measure const& figure, std::size_t numerator,
                        std::size_t denominator) {
  contrast pair;
  pair.outcome = figure.name;
  pair.numerator = grid.arms()[numerator];
  pair.denominator = grid.arms()[denominator];
  for (std::size_t workload = 0; workload < grid.workloads().size(); ++workload) {
    auto others = grid.runs(workload, denominator);
    std::vector<double> ratios;
    for (auto const& row : grid.runs(workload, numerator)) {
      while (!others.empty() && others[0].repetition < row.repetition) others = others.subspan(1);
      if (others.empty()) break;
      run_row const& other = others[0];
      if (other.repetition != row.repetition || !row.counts() || !other.counts()) continue;
      number const above = figure.of(row);
      number const below = figure.of(other);
      if (!above || !below) continue;
      ratios.push_back(*above / *below);
      pair.llm_wait_missing |=
          figure.includes_llm_wait && (row.llm_wait_missing || other.llm_wait_missing);
    }
    pair.matched_blocks += static_cast<int>(ratios.size());
    pair.log_ratios.push_back(ratios.empty() ? number() : std::log(*stats::median(ratios)));
  }
  return pair;
}

inline std::vector<double> log_ratios_of(contrast const& pair,
                                         std::vector<std::size_t> const& workloads) {
  return known(workloads, [&](std::size_t workload) { return pair.log_ratios[workload]; });
}

inline std::vector<double> family_log_ratios(run_grid const& grid, contrast const& pair) {
  return known(grid.families(),
               [&](auto const& family) { return stats::mean(log_ratios_of(pair, family.second)); });
}

/// Each of `arms` over every one before it.
inline std::vector<contrast> all_pairs(run_grid const& grid, measure const& figure,
                                       std::vector<std::size_t> const& arms) {
  std::vector<contrast> pairs;
  for (std::size_t below = 0; below < arms.size(); ++below) {
    for (std::size_t above = below + 1; above < arms.size(); ++above) {
      pairs.push_back(pair_up(grid, figure, arms[above], arms[below]));
    }
  }
  return pairs;
}

/// Estimates the effects at both levels, and corrects each level as one family of tests.
inline void test_together(run_grid const& grid, std::vector<contrast>& pairs,
                          statistics const& method) {
  parallel_for(pairs.size(), [&](std::size_t at) {
    contrast& pair = pairs[at];
    pair.by_workload = stats::estimate(known(pair.log_ratios, std::identity()), method);

    pair.by_family = stats::estimate(family_log_ratios(grid, pair), method);
  });
  for (auto const level : {&contrast::by_workload, &contrast::by_family}) {
    std::vector<stats::effect*> tests;
    tests.reserve(pairs.size());
    for (auto& pair : pairs) tests.push_back(&(pair.*level));
    stats::correct(tests, method);
  }
}

/// The contrasts of latency, then as many of readiness.
inline std::vector<contrast> main_contrasts(run_grid const& grid, statistics const& method) {
  std::vector<std::size_t> arms(grid.arms().size());
  std::iota(arms.begin(), arms.end(), 0);
  auto pairs = all_pairs(grid, latency_measure(), arms);
  for (auto& pair : all_pairs(grid, readiness_measure(), arms)) pairs.push_back(std::move(pair));
  test_together(grid, pairs, method);
  return pairs;
}

}  // namespace tourney::detail::analysis
