#pragma once

#include <string>
#include <vector>

#include "tourney/arms/arm.hpp"
#include "tourney/arms/lfbo_steps.hpp"
#include "tourney/arms/random_forest.hpp"

namespace tourney {

/// Likelihood-free Bayesian optimisation: a classifier learns which configs are among the fastest,
/// and chooses among the neighbours of the best. As a later stage of an arm, it counts the earlier
/// stages' results among its initial configs and learns from them. See docs/search.md.
template <class Surrogate = random_forest, lfbo_options Options = lfbo_options{}>
struct lfbo {
  static_assert(surrogate<Surrogate>,
                "tourney: a surrogate needs fit, predict, deciding_knobs and describe; see "
                "docs/search.md");
  static_assert(Options.sound(),
                "tourney: lfbo_options needs positive counts, and percentages up to 100; see "
                "docs/search.md");

  static constexpr arm_traits traits{.name = "lfbo"};

  void set_up(arm_setup& setup) const {
    setup.describe("lfbo initial configs", Options.initial_configs);
    setup.describe("lfbo good percent", Options.good_percent);
    setup.describe("lfbo parents", Options.parents);
    setup.describe("lfbo neighbours", Options.neighbours);
    setup.describe("lfbo radius", Options.radius);
    setup.describe("lfbo measured percent", Options.measured_percent);
    setup.describe("lfbo similarity penalty", Options.similarity_penalty);
    setup.describe("lfbo max draws", Options.max_draws());
    setup.describe("lfbo surrogate", model_.describe());
  }

  void search(run& current) {
    current.begin_stage("lfbo_initial");
    measure_initial(current);
    current.begin_stage("lfbo");
    for (bool first = true; !current.done(); first = false) measure_generation(current, first);
  }

 private:
  static void measure_initial(run& current) {
    current.try_default();
    for (auto known = std::ssize(detail::ranked_trials(current));
         known < Options.initial_configs && !current.done(); ++known) {
      current.evaluate(current.draw_untried());
    }
  }

  /// A parent with no untried neighbour gives way to the next best. If no correct config has one,
  /// the generation is a random draw.
  void measure_generation(run& current, bool first) {
    auto const ranked = detail::ranked_trials(current);
    model_.fit(current.space(), detail::label_trials(ranked, Options), current.random());
    exhausted_.resize(current.space().size());
    int parents = 0;
    for (auto const& parent : ranked) {
      if (parents == Options.parents || parent.us == HUGE_VAL || current.done()) break;
      if (exhausted_[parent.id]) continue;
      auto const neighbours = neighbours_of(current, parent.id, first);
      exhausted_[parent.id] = neighbours.empty();
      parents += neighbours.empty() ? 0 : 1;
      measure_best(current, neighbours);
    }
    if (parents == 0 && !current.done()) current.evaluate(current.draw_untried());
  }

  std::vector<config> neighbours_of(run& current, config parent, bool first) const {
    return detail::draw_neighbours(current, parent, Options, [&] {
      std::vector<std::size_t> knobs;
      if (!first) knobs = model_.deciding_knobs(current.space().levels(parent), current.random());
      return knobs.empty() ? detail::draw_knobs(current.space(), current.random(), Options) : knobs;
    });
  }

  void measure_best(run& current, std::vector<config> const& neighbours) const {
    std::vector<forecast> forecasts;
    forecasts.reserve(neighbours.size());
    for (config const id : neighbours)
      forecasts.push_back(model_.predict(current.space().levels(id)));
    for (std::size_t const pick : detail::pick_diverse(forecasts, Options)) {
      if (!current.done()) current.evaluate(neighbours[pick]);
    }
  }

  Surrogate model_{};
  std::vector<bool> exhausted_;  ///< By config.
};

namespace detail {
template <lfbo_options Options>
inline constexpr bool is_shipped<lfbo<random_forest, Options>> = true;
}  // namespace detail

}  // namespace tourney
