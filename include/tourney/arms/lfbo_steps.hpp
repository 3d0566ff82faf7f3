#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstddef>
#include <functional>
#include <numeric>
#include <span>
#include <string>
#include <vector>

#include "tourney/arms/ranked_trials.hpp"
#include "tourney/arms/surrogate.hpp"

namespace tourney {

/// The settings of `lfbo`. The defaults are those of the reference study.
struct lfbo_options {
  int initial_configs = 30;
  int good_percent = 10;      ///< The fastest share of the results, which is labelled good.
  int parents = 2;            ///< The best configs, whose neighbours each generation draws.
  int neighbours = 200;       ///< Of each parent.
  int radius = 2;             ///< In steps of a knob, and in knobs moved at first.
  int measured_percent = 10;  ///< Of the neighbours.
  int similarity_penalty = 1;

  /// A draw may be invalid, tried or a repeat. Past this many, a parent has fewer neighbours.
  [[nodiscard]] constexpr int max_draws() const { return 10 * neighbours; }

  [[nodiscard]] constexpr bool sound() const {
    return initial_configs > 0 && parents > 0 && neighbours > 0 && radius > 0 &&
           good_percent >= 0 && good_percent <= 100 && measured_percent > 0 &&
           measured_percent <= 100;
  }
};

}  // namespace tourney

namespace tourney::detail {

/// Good configs weigh as much as they beat the threshold, which makes the classifier's odds an
/// estimate of expected improvement (Song et al., 2022). Their weights average 1, as bad ones do.
inline std::vector<example> label_trials(std::span<trial const> ranked,
                                         lfbo_options const& options) {
  std::vector<example> examples;
  for (auto const& one : ranked) examples.push_back({one.id, false, 1});
  std::size_t const correct = count_correct(ranked);
  if (correct == 0) return examples;
  std::size_t const hundredths = (correct - 1) * options.good_percent;
  double const threshold =
      std::lerp(ranked[hundredths / 100].us, ranked[(hundredths + 99) / 100].us,
                static_cast<double>(hundredths % 100) / 100);
  std::size_t good = 0;
  double total = 0;
  for (; good < correct && ranked[good].us <= threshold; ++good) {
    // A tie with the threshold keeps a trace of weight, or a flat top would have none at all.
    total += examples[good].weight = std::max(1 - ranked[good].us / threshold, 1e-5);
  }
  for (auto& one : std::span(examples).first(good)) {
    one = {one.id, true, one.weight * static_cast<double>(good) / total};
  }
  return examples;
}

/// One or two of the knobs that have a choice.
inline std::vector<std::size_t> draw_knobs(search_space const& space, random_stream& random,
                                           lfbo_options const& options) {
  std::vector<std::size_t> knobs;
  for (std::size_t knob = 0; knob < space.knobs().size(); ++knob) {
    if (space.knobs()[knob].values.size() > 1) knobs.push_back(knob);
  }
  random.shuffle(knobs);
  knobs.resize(std::min(knobs.size(), 1 + random.below(options.radius)));
  return knobs;
}

/// A level within the radius of `from`. Names have no order, so each is one step from any other. In
/// the long ranges of an unlisted space, a step is a sixteenth of the range, halved for each coin
/// that lands heads in a row.
inline level draw_step(search_space const& space, std::size_t knob, level from,
                       random_stream& random, lfbo_options const& options) {
  auto const& values = space.knobs()[knob].values;
  int const last = static_cast<int>(values.size()) - 1;
  int reach = values[from].is == knob_value::kind::name ? last : options.radius;
  if (!space.listed() && last >= 32 && reach < last) {
    reach *= std::max(1, last / 16 >> std::min(16, std::countr_zero(random.bits())));
  }
  int const lowest = std::max(0, from - reach);
  return static_cast<level>(lowest + random.below(std::min(last, from + reach) - lowest + 1));
}

/// Where valid points are rare, several moves seldom all succeed. This makes them in turn, each a
/// little shorter if it must be, or not at all.
inline point valid_part_of(search_space const& space, std::span<level const> from,
                           point const& moved) {
  constexpr int most_cut = 32;
  point levels(from.begin(), from.end());
  for (std::size_t knob = 0; knob < levels.size(); ++knob) {
    int const back = moved[knob] < from[knob] ? 1 : -1;
    levels[knob] = moved[knob];
    for (int cut = 0; levels[knob] != from[knob] && !space.admits(levels); ++cut) {
      levels[knob] = cut < most_cut ? static_cast<level>(levels[knob] + back) : from[knob];
    }
  }
  return levels;
}

/// Distinct, valid, untried configs, each made by moving the knobs that `choose_knobs()` gives.
template <class ChooseKnobs>
std::vector<point> draw_neighbours(run& current, config parent, lfbo_options const& options,
                                   ChooseKnobs const& choose_knobs) {
  auto const& space = current.space();
  auto const from = space.levels(parent);
  std::vector<point> found;
  point levels;
  for (int draw = 0; draw < options.max_draws() && std::ssize(found) < options.neighbours; ++draw) {
    levels.assign(from.begin(), from.end());
    for (std::size_t const knob : choose_knobs()) {
      if (knob >= levels.size()) {
        throw error("the surrogate names knob " + std::to_string(knob) +
                    ", but the space has only " + std::to_string(levels.size()));
      }
      levels[knob] = draw_step(space, knob, from[knob], current.random(), options);
    }
    if (!space.listed() && !space.admits(levels)) {
      levels = valid_part_of(space, from, levels);
      draw += 3;  // That costs as much as several draws.
    }
    if (!current.tried(levels) && space.admits(levels) &&
        std::find(found.begin(), found.end(), levels) == found.end()) {
      found.push_back(levels);
    }
  }
  return found;
}

inline double shared_leaves(forecast const& a, forecast const& b) {
  if (a.leaves.empty() || a.leaves.size() != b.leaves.size()) return 0;
  return std::transform_reduce(a.leaves.begin(), a.leaves.end(), b.leaves.begin(), 0, std::plus{},
                               std::equal_to{}) /
         static_cast<double>(a.leaves.size());
}

/// The positions of the candidates to measure, best first. Each pick has the highest probability
/// less the mean share of leaves that it has in common with the picks before it.
inline std::vector<std::size_t> pick_diverse(std::span<forecast const> candidates,
                                             lfbo_options const& options) {
  std::size_t const count = (candidates.size() * options.measured_percent + 99) / 100;
  std::vector<std::size_t> left(candidates.size());
  std::iota(left.begin(), left.end(), std::size_t{0});
  std::vector<double> shared(candidates.size());
  std::vector<std::size_t> picks;
  while (picks.size() < count) {
    double const penalty =
        options.similarity_penalty / std::max(1.0, static_cast<double>(picks.size()));
    auto const score = [&](std::size_t at) {
      return candidates[at].probability - penalty * shared[at];
    };
    auto const top = std::max_element(left.begin(), left.end(),
                                      [&](auto a, auto b) { return score(a) < score(b); });
    picks.push_back(*top);
    left.erase(top);
    for (auto const at : left)
      shared[at] += shared_leaves(candidates[at], candidates[picks.back()]);
  }
  return picks;
}

}  // namespace tourney::detail
