#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <functional>
#include <numeric>
#include <vector>

#include "tourney/arms/auto_options.hpp"
#include "tourney/search/search_space.hpp"

namespace tourney::detail {

/// One way in which two configs can differ, by min(1, (a − b)²) of their coordinates.
struct knob_feature {
  std::size_t knob = 0;
  std::vector<float> coordinates;  ///< By level.
  float typical_weight = 0;        ///< How much that difference matters, before any evidence.
};

/// Each value's rank, from 0 to 1: authors already space a knob's values on the scale that suits
/// it. Empty unless the knob has more than two values, all numbers.
inline std::vector<float> magnitudes(knob_info const& knob) {
  std::vector<double> sorted;
  for (auto const& value : knob.values) {
    if (value.is == knob_value::kind::number) sorted.push_back(value.number);
  }
  if (sorted.size() <= 2 || sorted.size() < knob.values.size()) return {};
  bool const ascends =
      std::adjacent_find(sorted.begin(), sorted.end(), std::greater_equal{}) == sorted.end();
  if (!ascends) std::sort(sorted.begin(), sorted.end());
  std::vector<float> ranks;
  for (auto const& value : knob.values) {
    auto const rank =
        ascends ? std::ssize(ranks)
                : std::lower_bound(sorted.begin(), sorted.end(), value.number) - sorted.begin();
    ranks.push_back(static_cast<float>(rank) / static_cast<float>(sorted.size() - 1));
  }
  return ranks;
}

/// 1 for each value that is not a power of two. Empty unless the knob is a size, with more than two
/// values and both sorts among them; a knob that starts at 0 is more likely to number methods.
inline std::vector<float> odd_sizes(knob_info const& knob) {
  if (knob.values.size() <= 2) return {};
  std::vector<float> odd;
  for (auto const& value : knob.values) {
    if (value.is != knob_value::kind::number || value.number <= 0) return {};
    int exponent = 0;
    odd.push_back(std::frexp(value.number, &exponent) == 0.5 ? 0 : 1);
  }
  if (std::count(odd.begin(), odd.end(), odd.front()) == std::ssize(odd)) return {};
  return odd;
}

/// Features depend on a knob's values alone, never on its name.
inline std::vector<knob_feature> features_of(search_space const& space,
                                             feature_weights const& weights) {
  std::vector<knob_feature> features;
  float varied = 0;
  for (std::size_t at = 0; at < space.knobs().size(); ++at) {
    auto const& knob = space.knobs()[at];
    if (knob.values.size() < 2) continue;
    ++varied;
    std::vector<float> levels(knob.values.size());
    std::iota(levels.begin(), levels.end(), 0.0F);
    auto ranks = magnitudes(knob);
    features.push_back({at, std::move(levels), ranks.empty() ? weights.choice : weights.identity});
    if (!ranks.empty()) features.push_back({at, std::move(ranks), weights.magnitude});
    if (auto odd = odd_sizes(knob); !odd.empty()) {
      features.push_back({at, std::move(odd), weights.power_of_two});
    }
  }
  // With many knobs each must matter less, or no two configs would seem alike (Hvarfner, Hellsten
  // and Nardi, 2024).
  constexpr float usual_knobs = 8;
  for (auto& feature : features) feature.typical_weight *= std::min(1.0F, usual_knobs / varied);
  return features;
}

}  // namespace tourney::detail
