#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numeric>
#include <optional>
#include <set>
#include <vector>

#include "tourney/search/knobs.hpp"
#include "tourney/tune/fewest_variants.hpp"

namespace tourney::detail {

/// A config with its options zeroed, so that configs of one variant are equal.
inline point variant_in(std::vector<knob_info> const& knobs, point levels) {
  for (std::size_t at = 0; at < knobs.size(); ++at) {
    if (!knobs[at].compiled) levels[at] = 0;
  }
  return levels;
}

/// Those in `paid_for`, and the others that add most to them. They are chosen together: one at a
/// time, near twins use up the places before a variant that few shapes need badly gets one.
inline std::set<point> variants_to_cover(cost_table const& cost, std::vector<double> const& weights,
                                         std::vector<point> const& variants,
                                         std::set<point> paid_for, std::size_t most_variants) {
  if (cost.empty() || paid_for.size() >= most_variants) return paid_for;
  std::vector<point> others;
  for (auto const& one : std::set(variants.begin(), variants.end())) {
    if (!paid_for.contains(one)) others.push_back(one);
  }
  double const heaviest = *std::max_element(weights.begin(), weights.end());
  cost_table best(cost.size(), std::vector(others.size(), HUGE_VAL));
  for (std::size_t id = 0; id < variants.size(); ++id) {
    for (std::size_t at = 0; at < others.size(); ++at) {
      if (variants[id] != others[at] && !paid_for.contains(variants[id])) continue;
      for (std::size_t row = 0; row < cost.size(); ++row)
        best[row][at] = std::min(best[row][at], std::pow(cost[row][id], weights[row] / heaviest));
    }
  }
  for (std::size_t const at : choose_variants(best, most_variants - paid_for.size()))
    paid_for.insert(others[at]);
  return paid_for;
}

/// Picks the few configs that between them lose least on shapes with positive weights. `cost` is by
/// shape and config, and `variants` by config. Those in `paid_for` count towards `most_variants`
/// whether they are used or not.
inline std::vector<std::size_t> cover(cost_table const& cost, std::vector<double> const& weights,
                                      std::vector<point> const& variants,
                                      std::set<point> const& paid_for, std::size_t most_variants) {
  constexpr std::size_t most_configs = 16;
  constexpr double least_gain = 2e-4;
  auto const allowed = variants_to_cover(cost, weights, variants, paid_for, most_variants);
  std::vector<std::size_t> kept;
  std::vector<double> reached(cost.size(), unserved);
  while (kept.size() < most_configs) {
    std::optional<std::size_t> next;
    double most = least_gain * std::accumulate(weights.begin(), weights.end(), 0.0);
    for (std::size_t id = 0; id < variants.size(); ++id) {
      if (!allowed.contains(variants[id])) continue;
      double gain = 0;
      for (std::size_t row = 0; row < cost.size(); ++row)
        gain += weights[row] * std::max(0.0, reached[row] - std::log(cost[row][id]));
      if (gain <= most) continue;
      most = gain;
      next = id;
    }
    if (!next) break;
    kept.push_back(*next);
    for (std::size_t row = 0; row < cost.size(); ++row)
      reached[row] = std::min(reached[row], std::log(cost[row][*next]));
  }
  return kept;
}

}  // namespace tourney::detail
