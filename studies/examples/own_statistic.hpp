#pragma once

#include <algorithm>
#include <cmath>
#include <span>

/// The sign test: it counts wins and losses, whatever their size. Use it as `paired<sign_test>`.
struct sign_test {
  static constexpr char const* name = "sign";

  static double p_value(std::span<double const> log_ratios) {
    auto const wins = std::ranges::count_if(log_ratios, [](double x) { return x < 0; });
    auto const losses = std::ranges::count_if(log_ratios, [](double x) { return x > 0; });
    auto const games = static_cast<double>(wins + losses);
    double log_chance = -games * std::log(2);  // Of exactly `few` heads in that many tosses.
    double tail = 0;
    for (int few = 0; few <= std::min(wins, losses); ++few) {
      tail += std::exp(log_chance);
      log_chance += std::log((games - few) / (few + 1));
    }
    return std::min(1.0, 2 * tail);
  }
};
