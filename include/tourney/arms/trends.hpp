#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <span>
#include <vector>

#include "tourney/arms/knob_features.hpp"
#include "tourney/search/retriever.hpp"

namespace tourney::detail {

/// A guess that scores follow the sum of a number per knob. The data may overturn it.
struct score_trend {
  belief slope;                             ///< In standard deviations of the scores.
  std::vector<std::vector<float>> terms{};  ///< By knob, then level. A knob may have none.

  [[nodiscard]] float sum(std::span<level const> levels) const {
    float total = 0;
    for (std::size_t knob = 0; knob < terms.size(); ++knob) {
      if (!terms[knob].empty()) total += terms[knob][levels[knob]];
    }
    return total;
  }
};

/// Counts sizes that are not powers of two, as warps, sectors and banks are.
inline score_trend odd_size_trend(search_space const& space, belief slope) {
  score_trend trend{slope};
  for (auto const& knob : space.knobs()) trend.terms.push_back(odd_sizes(knob));
  return trend;
}

/// Rises towards the ends of each range. Authors put a range around what they expect to be good,
/// while expected improvement is drawn to corners, where a model knows least.
inline score_trend extreme_value_trend(search_space const& space, belief slope) {
  score_trend trend{slope};
  for (auto const& knob : space.knobs()) {
    for (float& term : trend.terms.emplace_back(magnitudes(knob))) {
      term = (2 * term - 1) * (2 * term - 1);
    }
  }
  return trend;
}

/// How often each value occurs among the neighbours' best configs, less how often its knob's
/// commonest does. Nearer neighbours and faster configs count for more. A knob that mattered there
/// has one common value, and so weighs more than one that did not.
inline score_trend precedent_trend(search_space const& space, std::span<neighbour const> neighbours,
                                   belief slope) {
  score_trend trend{slope};
  for (auto const& knob : space.knobs()) trend.terms.emplace_back(knob.values.size());
  float total = 0;
  for (std::size_t near = 0; near < neighbours.size(); ++near) {
    auto const& hints = neighbours[near].hints;
    for (std::size_t rank = 0; rank < hints.size(); ++rank) {
      float const weight = 1 / std::sqrt(static_cast<float>((near + 1) * (rank + 1)));
      auto const levels = space.levels(hints[rank].id);
      for (std::size_t knob = 0; knob < levels.size(); ++knob) {
        trend.terms[knob][levels[knob]] += weight;
      }
      total += weight;
    }
  }
  for (auto& terms : trend.terms) {
    float const commonest = *std::max_element(terms.begin(), terms.end());
    for (float& term : terms) term = (term - commonest) / std::max(total, 1.0F);
  }
  return trend;
}

}  // namespace tourney::detail
