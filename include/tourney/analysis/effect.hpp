#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "tourney/analysis/bootstrap.hpp"
#include "tourney/analysis/wilcoxon.hpp"

namespace tourney::detail::stats {

inline constexpr double significance = 0.05;

/// What paired ratios say about their numerator. A win is a ratio below 1.
struct effect {
  int units = 0;  ///< The workloads or families behind it. With none, all numbers are empty.
  number ratio;   ///< The geometric mean.
  number low;     ///< The 95% interval, which takes at least two units.
  number high;
  number p;
  number holm_p;
  number rank_biserial;
  int wins = 0;
  int ties = 0;
  int losses = 0;

  /// A winner is claimed only if the corrected test and the interval agree on one.
  [[nodiscard]] bool clear() const {
    if (!holm_p || !low || *holm_p >= significance) return false;
    return *rank_biserial > 0 ? *high < 1 : *low > 1;
  }
};

/// With no `resamples` there is no interval.
inline effect estimate(std::vector<double> const& log_ratios, int resamples = default_resamples) {
  effect found;
  if (log_ratios.empty()) return found;
  auto const test = signed_rank_test(log_ratios);
  found.units = static_cast<int>(log_ratios.size());
  found.ratio = std::exp(*mean(log_ratios));
  found.p = test.p;
  found.rank_biserial = test.rank_biserial;
  found.wins = test.negative;
  found.ties = test.zero;
  found.losses = test.positive;
  if (found.units > 1 && resamples > 0) {
    auto const ends = bootstrap_mean(log_ratios, resamples);
    found.low = std::exp(ends.low);
    found.high = std::exp(ends.high);
  }
  return found;
}

/// Holm's step-down correction. An effect without data is no test, and costs the others nothing.
inline void correct_by_holm(std::vector<effect*> tests) {
  std::erase_if(tests, [](effect const* test) { return !test->p; });
  std::sort(tests.begin(), tests.end(), [](auto const* a, auto const* b) { return a->p < b->p; });
  auto remaining = static_cast<double>(tests.size());
  double highest = 0;
  for (effect* test : tests) {
    test->holm_p = highest = std::clamp(*test->p * remaining--, highest, 1.0);
  }
}

}  // namespace tourney::detail::stats
