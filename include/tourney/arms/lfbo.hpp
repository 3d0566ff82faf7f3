#pragma once

#include <iterator>
#include <map>
#include <string>
#include <utility>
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
    if (current.history().empty()) current.next();  // A model needs an example.
    current.begin_stage("lfbo");
    for (bool first = true; !current.done(); first = false) measure_generation(current, first);
  }

 private:
  static void measure_initial(run& current) {
    current.propose_default();
    for (auto known =
             std::ssize(detail::ranked_trials(current)) + std::ssize(current.pending_configs());
         known < Options.initial_configs && !current.done(); ++known) {
      detail::propose_at_random(current);
    }
  }

  /// A parent with no untried neighbour gives way to the next best. If no correct config has one,
  /// the generation is a random draw.
  void measure_generation(run& current, bool first) {
    learn(current);
    int parents = 0;
    for (auto parent = parents_.begin();
         parent != parents_.end() && parents < Options.parents && !current.done();) {
      auto const neighbours = neighbours_of(current, parent->second, first);
      parent = neighbours.empty() ? parents_.erase(parent) : std::next(parent);
      parents += neighbours.empty() ? 0 : 1;
      measure_best(current, neighbours);
    }
    if (parents == 0 && !current.done()) detail::propose_at_random(current);
  }

  /// A long run fits its model again only once the results have grown by an eighth, so that all its
  /// fits together cost a fixed multiple of the last.
  void learn(run& current) {
    constexpr std::size_t long_run = 80;
    auto const ledger = current.history();
    for (auto const& line : ledger.subspan(std::exchange(read_, ledger.size()))) {
      if (line.result.ok()) parents_.emplace(line.result.us, *line.id);
    }
    if (ledger.size() > long_run && ledger.size() < fitted_ + fitted_ / 8) return;
    fitted_ = ledger.size();
    model_.fit(current.space(), detail::label_trials(detail::ranked_trials(current), Options),
               current.random());
  }

  std::vector<point> neighbours_of(run& current, config parent, bool first) const {
    return detail::draw_neighbours(current, parent, Options, [&] {
      std::vector<std::size_t> knobs;
      if (!first) knobs = model_.deciding_knobs(current.space().levels(parent), current.random());
      return knobs.empty() ? detail::draw_knobs(current.space(), current.random(), Options) : knobs;
    });
  }

  void measure_best(run& current, std::vector<point> const& neighbours) const {
    std::vector<forecast> forecasts;
    forecasts.reserve(neighbours.size());
    for (auto const& levels : neighbours) forecasts.push_back(model_.predict(levels));
    for (std::size_t const pick : detail::pick_diverse(forecasts, Options)) {
      if (!current.done()) current.propose(*current.space().find(neighbours[pick]));
    }
  }

  Surrogate model_{};
  std::multimap<double, config> parents_;  ///< By time, those that may still have neighbours.
  std::size_t read_ = 0;                   ///< The lines of the ledger that `parents_` has seen.
  std::size_t fitted_ = 0;                 ///< And those that the model has.
};

namespace detail {
template <lfbo_options Options>
inline constexpr bool is_shipped<lfbo<random_forest, Options>> = true;
}  // namespace detail

}  // namespace tourney
