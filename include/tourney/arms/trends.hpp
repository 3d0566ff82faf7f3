#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <functional>
#include <memory>
#include <utility>
#include <vector>

#include "tourney/arms/knob_features.hpp"
#include "tourney/retrieval/transfer.hpp"

namespace tourney::detail {

/// A guess that scores follow some number. The data may overturn it.
struct score_trend {
  belief slope;  ///< In standard deviations of the scores.
  std::function<float(point const&)> of;
};

/// By knob, then level. A knob may have none.
using knob_terms = std::vector<std::vector<float>>;

inline score_trend sum_trend(belief slope, knob_terms terms) {
  return {slope,
          [shared = std::make_shared<knob_terms const>(std::move(terms))](point const& levels) {
            auto const& by_knob = *shared;
            float total = 0;
            for (std::size_t knob = 0; knob < by_knob.size(); ++knob) {
              if (!by_knob[knob].empty()) total += by_knob[knob][levels[knob]];
            }
            return total;
          }};
}

/// Counts sizes that are not powers of two, as warps, sectors and banks are.
inline score_trend odd_size_trend(search_space const& space, belief slope) {
  knob_terms terms;
  for (auto const& knob : space.knobs()) terms.push_back(odd_sizes(knob));
  return sum_trend(slope, std::move(terms));
}

/// Rises towards the ends of each range. Authors put a range around what they expect to be good,
/// while expected improvement is drawn to corners, where a model knows least.
inline score_trend extreme_value_trend(search_space const& space, belief slope) {
  knob_terms terms;
  for (auto const& knob : space.knobs()) {
    for (float& term : terms.emplace_back(magnitudes(knob))) {
      term = (2 * term - 1) * (2 * term - 1);
    }
  }
  return sum_trend(slope, std::move(terms));
}

/// Rises where the sizes are all small or all large, which leaves a GPU idle or runs it out of
/// room.
inline score_trend lopsided_trend(search_space const& space, belief slope) {
  knob_terms terms;
  float sizes = 0;
  for (auto const& knob : space.knobs()) {
    for (float& term : terms.emplace_back(magnitudes(knob))) term = 2 * term - 1;
    sizes += terms.back().empty() ? 0.0F : 1.0F;
  }
  return {slope, [sum = sum_trend({}, std::move(terms)).of, sizes](point const& levels) {
            float const lean = sum(levels);
            return lean * lean / std::max(sizes, 1.0F);
          }};
}

/// What holds of most kernels.
inline std::vector<score_trend> rules_of_thumb(search_space const& space,
                                               auto_options const& options) {
  return {odd_size_trend(space, options.odd_size),
          extreme_value_trend(space, options.extreme_value),
          lopsided_trend(space, options.lopsided)};
}

/// Speed here follows the sources' consensus, and may lean to any one of them, or away from it. The
/// slopes are the trust, which the results correct. `leeway` is the doubt in the leanings.
inline void add_transfer_trends(std::vector<score_trend>& trends, transfer_model const& past,
                                float leeway, transfer_settings const& settings) {
  for (auto& trend : trends) {  // Results of this very kernel say more than they do.
    trend.slope.mean *= settings.rules_of_thumb;
    trend.slope.deviation *= settings.rules_of_thumb;
  }
  // Zero among the fast configs, where a search spends its time, or the slopes would fit the mean.
  auto const scored = [unit = settings.speed_unit](float speed) { return (speed - 0.8F) / unit; };
  trends.push_back({settings.trust, [&past, scored](point const& levels) {
                      return scored(past.consensus(levels));
                    }});
  for (std::size_t at = 0; at < past.sources(); ++at) {
    trends.push_back(
        {{0, leeway * std::sqrt(past.share(at))},
         [&past, scored, at](point const& levels) { return scored(past.speed(at, levels)); }});
  }
}

}  // namespace tourney::detail
