#pragma once

// Slow to compile: include it from .ipp files only.

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <cstddef>
#include <span>

#include "tourney/arms/auto_options.hpp"
#include "tourney/arms/ranked_trials.hpp"

namespace tourney::detail {

inline Eigen::ArrayXf standardised(Eigen::ArrayXf values) {
  values -= values.mean();
  return values / (std::sqrt(values.square().mean()) + 1e-6F);
}

/// The position of the correct result whose time a failure takes.
inline std::size_t stand_in_for_failures(std::span<trial const> ranked,
                                         auto_options const& settings) {
  return static_cast<std::size_t>(
      std::ceil(settings.failure_quantile * static_cast<float>(count_correct(ranked) - 1)));
}

/// Higher is better. Speed ignores how slow the slow configs are, and log rank keeps the fast ones
/// apart even when they are close, so that the model spends itself on the top of the space.
inline Eigen::VectorXf scores_of(std::span<trial const> ranked, auto_options const& settings) {
  std::size_t const correct = count_correct(ranked);
  std::size_t const stand_in = stand_in_for_failures(ranked, settings);
  constexpr float head_start = 1.5F;  // Or the best would stand far above a close second.
  Eigen::ArrayXf rank(ranked.size());
  Eigen::ArrayXf speed(ranked.size());
  for (std::size_t at = 0; at < ranked.size(); ++at) {
    double const us = ranked[at < correct ? at : stand_in].us;
    auto const first_equal =
        std::partition_point(ranked.begin(), ranked.end(), [&](trial one) { return one.us < us; });
    // A failure ranks just after its stand-in, which may be the only correct config.
    rank[at] = -std::log(static_cast<float>(first_equal - ranked.begin() + (at < correct ? 1 : 2)) +
                         head_start);
    speed[at] = static_cast<float>(ranked[0].us / us);
  }
  return standardised(settings.speed_share * standardised(speed) +
                      (1 - settings.speed_share) * standardised(rank));
}

/// Scores on the scale of a transfer model. Standardising a few results from the top of a space
/// would blow up their small differences, and the model would take those for proof against its
/// sources.
inline Eigen::VectorXf speeds_of(std::span<trial const> ranked, auto_options const& settings) {
  double const failure_us = 1.1 * ranked[stand_in_for_failures(ranked, settings)].us;
  Eigen::ArrayXf speed(ranked.size());
  for (std::size_t at = 0; at < ranked.size(); ++at) {
    speed[at] =
        static_cast<float>(ranked[0].us / (ranked[at].us < HUGE_VAL ? ranked[at].us : failure_us));
  }
  return (speed - speed.mean()) / settings.transfer.speed_unit;
}

}  // namespace tourney::detail
