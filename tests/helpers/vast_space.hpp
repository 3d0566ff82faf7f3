#pragma once

#include <cmath>
#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "tourney/search/evaluator.hpp"

namespace testing {

using level_rule = std::function<bool(std::span<tourney::level const>)>;

struct listed_rules final : tourney::detail::space_model {
  explicit listed_rules(std::vector<level_rule> given) : all(std::move(given)) {}

  [[nodiscard]] std::size_t rules() const override { return all.size(); }
  [[nodiscard]] std::size_t rules_met(std::span<tourney::level const> levels) const override {
    std::size_t met = 0;
    while (met < all.size() && all[met](levels)) ++met;
    return met;
  }

  std::vector<level_rule> all;
};

/// An unlisted space whose knobs k0, k1, … count from 1 to these sizes. The default is the valid
/// point nearest to the first corner.
inline tourney::workload vast_space(std::vector<int> const& sizes,
                                    std::vector<level_rule> rules = {}) {
  using namespace tourney;
  std::vector<knob_info> knobs;
  for (int const size : sizes) {
    knobs.push_back({"k" + std::to_string(knobs.size()), "", {}, true});
    for (int value = 1; value <= size; ++value) {
      knobs.back().values.push_back({knob_value::kind::number, 1.0 * value, std::to_string(value)});
    }
  }
  workload made;
  made.id = made.family = "vast";
  made.space = search_space(std::move(knobs), std::make_shared<listed_rules>(std::move(rules)),
                            point(sizes.size()));
  return made;
}

/// 10 µs where each knob is two thirds along its range, and more with the distance from there.
struct vast_bowl final : tourney::evaluator {
  tourney::measurement measure(tourney::workload const& subject, tourney::config id,
                               double /*best_us*/) override {
    auto const& knobs = subject.space.knobs();
    double us = 10;
    for (std::size_t knob = 0; knob < knobs.size(); ++knob) {
      double const along = subject.space.levels(id)[knob] / double(knobs[knob].values.size());
      us += 100 * std::pow(along - 2.0 / 3, 2);
    }
    return {.us = us, .cost_seconds = 0.01};
  }

  std::vector<tourney::measurement> compare(tourney::workload const& subject,
                                            std::span<tourney::config const> ids) override {
    std::vector<tourney::measurement> results;
    for (auto const id : ids) results.push_back(measure(subject, id, 0));
    return results;
  }
};

}  // namespace testing
