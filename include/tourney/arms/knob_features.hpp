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
  std::size_t partner = 0;
  std::vector<float> partner_coordinates{};  ///< If there are any, they are added.

  [[nodiscard]] float of(point const& levels) const {
    return coordinates[levels[knob]] +
           (partner_coordinates.empty() ? 0 : partner_coordinates[levels[partner]]);
  }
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

/// A knob that starts at 0 is more likely to number methods.
inline bool is_size(knob_info const& knob) {
  return knob.values.size() > 2 &&
         std::all_of(knob.values.begin(), knob.values.end(), [](knob_value const& value) {
           return value.is == knob_value::kind::number && value.number > 0;
         });
}

/// 1 for each value that is not a power of two. Empty unless the knob is a size with both sorts.
inline std::vector<float> odd_sizes(knob_info const& knob) {
  if (!is_size(knob)) return {};
  std::vector<float> odd;
  for (auto const& value : knob.values) {
    int exponent = 0;
    odd.push_back(std::frexp(value.number, &exponent) == 0.5 ? 0 : 1);
  }
  if (std::count(odd.begin(), odd.end(), odd.front()) == std::ssize(odd)) return {};
  return odd;
}

/// The product of each size and the next. Authors declare together the sides of a block or a tile,
/// which act through their product, as threads, registers or shared memory.
inline void add_products(std::vector<knob_feature>& features, search_space const& space,
                         float weight) {
  constexpr float share_of_range = 0.6F;  // Products this far apart are wholly unlike.
  auto const range_of = [](std::vector<float> const& logs) {
    auto const [low, high] = std::minmax_element(logs.begin(), logs.end());
    return *high - *low;
  };
  std::size_t earlier = 0;
  std::vector<float> earlier_logs;
  for (std::size_t at = 0; at < space.knobs().size(); ++at) {
    if (!is_size(space.knobs()[at])) continue;
    std::vector<float> logs;
    for (auto const& value : space.knobs()[at].values)
      logs.push_back(static_cast<float>(std::log2(value.number)));
    if (!earlier_logs.empty()) {
      float const unit =
          std::max(1e-6F, share_of_range * (range_of(earlier_logs) + range_of(logs)));
      auto& made =
          features.emplace_back(knob_feature{earlier, std::move(earlier_logs), weight, at, logs});
      for (float& place : made.coordinates) place /= unit;
      for (float& place : made.partner_coordinates) place /= unit;
    }
    earlier = at;
    earlier_logs = std::move(logs);
  }
}

/// Features depend on the knobs' values and order, never on their names.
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
  add_products(features, space, weights.product);
  // With many knobs each must matter less, or no two configs would seem alike (Hvarfner, Hellsten
  // and Nardi, 2024).
  constexpr float usual_knobs = 8;
  for (auto& feature : features) feature.typical_weight *= std::min(1.0F, usual_knobs / varied);
  return features;
}

}  // namespace tourney::detail
