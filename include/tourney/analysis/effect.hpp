#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "tourney/analysis/paired.hpp"
#include "tourney/support/error.hpp"

namespace tourney::detail::stats {

inline constexpr double significance = 0.05;

/// What paired ratios say about their numerator. A win is a ratio below 1.
struct effect {
  int units = 0;  ///< The workloads or families behind it. With none, all numbers are empty.
  number ratio;   ///< The geometric mean.
  number low;     ///< The 95% interval, which takes at least two units.
  number high;
  number p;
  number corrected_p;
  number rank_biserial;
  int wins = 0;
  int ties = 0;
  int losses = 0;

  /// A winner is claimed only if the corrected test and the interval agree on one.
  [[nodiscard]] bool clear() const {
    if (!corrected_p || !low || *corrected_p >= significance) return false;
    return *rank_biserial > 0 ? *high < 1 : *low > 1;
  }
};

inline double require_chance(double p, std::string const& method) {
  if (p >= 0 && p <= 1) return p;
  throw error(method + " gave " + std::to_string(p) + " for a p value, which lies from 0 to 1");
}

/// All but the test and the interval.
inline effect describe(std::vector<double> const& log_ratios) {
  effect found;
  if (log_ratios.empty()) return found;
  auto const ranks = signed_rank_test(log_ratios);
  found.units = static_cast<int>(log_ratios.size());
  found.ratio = std::exp(*mean(log_ratios));
  found.rank_biserial = ranks.rank_biserial;
  found.wins = ranks.negative;
  found.ties = ranks.zero;
  found.losses = ranks.positive;
  return found;
}

inline effect estimate(std::vector<double> const& log_ratios, statistics const& method) {
  effect found = describe(log_ratios);
  if (found.units > 0) found.p = require_chance(method.test.apply(log_ratios), method.test.name);
  if (found.units < 2) return found;
  auto const ends = method.interval.apply(log_ratios);
  if (!(ends.low <= ends.high))
    throw error(method.interval.name + " gave ends that are out of order");
  found.low = std::exp(ends.low);
  found.high = std::exp(ends.high);
  return found;
}

inline std::vector<double> corrected(std::vector<double> const& p_values,
                                     statistics const& method) {
  auto const& name = method.correction.name;
  auto all = method.correction.apply(p_values);
  if (all.size() != p_values.size()) throw error(name + " must give one p value for each test");
  for (double const p : all) require_chance(p, name);
  return all;
}

/// Corrects one family of tests. An effect without data is no test, and costs the others nothing.
inline void correct(std::vector<effect*> tests, statistics const& method) {
  std::erase_if(tests, [](effect const* test) { return !test->p; });
  if (tests.empty()) return;
  std::vector<double> p_values;
  p_values.reserve(tests.size());
  for (effect const* test : tests) p_values.push_back(*test->p);
  p_values = corrected(p_values, method);
  for (std::size_t at = 0; at < tests.size(); ++at) tests[at]->corrected_p = p_values[at];
}

}  // namespace tourney::detail::stats
