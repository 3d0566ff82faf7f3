#pragma once

#include <tourney/tourney.hpp>

/// Takes a config to be as likely good as it has values in common with the good ones.
struct shared_values {
  static std::string describe() { return "shared values"; }

  void fit(tourney::search_space const& space, std::span<tourney::example const> tried,
           tourney::random_stream& /*random*/) {
    good.clear();
    for (auto const& one : tried) {
      if (one.good) good.emplace_back(space.levels(one.id).begin(), space.levels(one.id).end());
    }
  }

  [[nodiscard]] tourney::forecast predict(std::span<tourney::level const> levels) const {
    double shared = 0;
    for (auto const& other : good) {
      for (std::size_t knob = 0; knob < levels.size(); ++knob)
        shared += other[knob] == levels[knob] ? 1 : 0;
    }
    return {.probability = shared / static_cast<double>(1 + good.size() * levels.size())};
  }

  static std::vector<std::size_t> deciding_knobs(std::span<tourney::level const> /*levels*/,
                                                 tourney::random_stream& /*random*/) {
    return {};
  }

  std::vector<tourney::point> good;
};
