#pragma once

#include <string>
#include <vector>

#include "tourney/arms/arm.hpp"
#include "tourney/arms/lfbo_steps.hpp"
#include "tourney/arms/seeds.hpp"
#include "tourney/arms/random_forest.hpp"

namespace tourney {

/// Likelihood-free Bayesian optimisation: a classifier learns which configs are among the fastest,
/// and chooses among the neighbours of the best. As a later stage of an arm, it counts the earlier
/// stages' results among its initial configs and learns from them. See docs/search.md.
template <class Surrogate = random_forest>
struct lfbo {
  static_assert(surrogate<Surrogate>,
                "tourney: a surrogate needs fit, predict, deciding_knobs and describe; see "
                "docs/search.md");

  static constexpr arm_traits traits{.name = "lfbo"};

  void set_up(detail::arm_setup& setup) const {
    auto const list = [&](std::string const& name, int number) {
      setup.settings["lfbo " + name] = std::to_string(number);
    };
    list("initial configs", protocol::initial_configs);
    list("good percent", protocol::good_percent);
    list("parents", protocol::parents);
    list("neighbours", protocol::neighbours);
    list("radius", protocol::radius);
    list("measured percent", protocol::measured_percent);
    list("similarity penalty", protocol::similarity_penalty);
    list("max draws", protocol::max_draws);
    setup.settings["lfbo surrogate"] = model_.describe();
  }

  void search(run& current) {
    current.state().stage = "lfbo_initial";
    measure_initial(current);
    current.state().stage = "lfbo";
    for (bool first = true; !current.done(); first = false) measure_generation(current, first);
  }

 private:
  using protocol = detail::lfbo_protocol;

  static void measure_initial(run& current) {
    detail::measure_default(current);
    for (auto known = std::ssize(detail::ranked_trials(current));
         known < protocol::initial_configs && !current.done(); ++known) {
      current.evaluate(current.draw_untried());
    }
  }

  /// A parent with no untried neighbour gives way to the next best. If no correct config has one,
  /// the generation is a random draw.
  void measure_generation(run& current, bool first) {
    auto const ranked = detail::ranked_trials(current);
    model_.fit(current.space(), detail::label_trials(ranked), current.random());
    exhausted_.resize(current.space().size());
    int parents = 0;
    for (auto const& parent : ranked) {
      if (parents == protocol::parents || parent.us == HUGE_VAL || current.done()) break;
      if (exhausted_[parent.id]) continue;
      auto const neighbours = neighbours_of(current, parent.id, first);
      exhausted_[parent.id] = neighbours.empty();
      parents += neighbours.empty() ? 0 : 1;
      measure_best(current, neighbours);
    }
    if (parents == 0 && !current.done()) current.evaluate(current.draw_untried());
  }

  std::vector<config> neighbours_of(run& current, config parent, bool first) const {
    return detail::draw_neighbours(current, parent, [&] {
      std::vector<std::size_t> knobs;
      if (!first) knobs = model_.deciding_knobs(current.space().levels(parent), current.random());
      return knobs.empty() ? detail::draw_knobs(current.space(), current.random()) : knobs;
    });
  }

  void measure_best(run& current, std::vector<config> const& neighbours) const {
    std::vector<forecast> forecasts;
    forecasts.reserve(neighbours.size());
    for (config const id : neighbours)
      forecasts.push_back(model_.predict(current.space().levels(id)));
    for (std::size_t const pick : detail::pick_diverse(forecasts)) {
      if (!current.done()) current.evaluate(neighbours[pick]);
    }
  }

  Surrogate model_{};
  std::vector<bool> exhausted_;  ///< By config.
};

}  // namespace tourney
