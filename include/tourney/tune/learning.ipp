#pragma once

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "tourney/support/averages.hpp"
#include "tourney/support/parallel.hpp"
#include "tourney/support/random.hpp"
#include "tourney/tune/learning.hpp"
#include "tourney/tune/stepwise.hpp"

namespace tourney::detail {

class dispatch_learner {
 public:
  using column = stepwise_fit::column;

  /// It sees only those `rows` of the evidence.
  dispatch_learner(dispatch_evidence const& evidence, std::vector<std::size_t> const& rows)
      : all_(evidence) {
    for (std::size_t const row : rows) {
      shapes_.push_back(evidence.shapes[row]);
      auto& costs = log_cost_.emplace_back(evidence.cost[row]);
      for (double& cost : costs) cost = std::log2(cost);
      least_.push_back(*std::min_element(costs.begin(), costs.end()));
    }
  }

  /// One that ran on under half of the shapes has proved little, and comes after the others.
  [[nodiscard]] std::vector<std::size_t> order() const {
    std::vector<std::pair<bool, double>> risks;
    for (std::size_t id = 0; id < configs(); ++id) {
      double worst = 0;
      std::size_t ran = 0;
      for (std::size_t row = 0; row < shapes_.size(); ++row) {
        if (!std::isfinite(loss(row, id))) continue;
        worst = std::max(worst, loss(row, id));
        ++ran;
      }
      risks.emplace_back(2 * ran < shapes_.size(), worst);
    }
    std::vector<std::size_t> ids(configs());
    std::iota(ids.begin(), ids.end(), std::size_t{0});
    std::stable_sort(ids.begin(), ids.end(), [&](auto a, auto b) { return risks[a] < risks[b]; });
    return ids;
  }

  /// Only differences between configs decide. So what they share on each shape is free, and is
  /// found by turns with what sets each apart.
  [[nodiscard]] std::vector<cost_estimate> estimates() const {
    constexpr int rounds = 3;
    auto const general = tabulated(general_features(all_.pattern, shapes_));
    column shared = least_;
    std::vector<cost_estimate> found(configs());
    for (int round = 0; round < rounds; ++round) {
      parallel_for(configs(), [&](std::size_t id) { found[id] = fit(id, shared, general); });
      for (std::size_t row = 0; row < shapes_.size(); ++row) {
        double sum = 0;
        double total = 0;
        for (std::size_t id = 0; id < configs(); ++id) {
          if (weight(row, id) == 0) continue;
          sum += weight(row, id) * (log_cost_[row][id] - found[id](shapes_[row]));
          total += weight(row, id);
        }
        shared[row] = sum / total;
      }
    }
    return found;
  }

 private:
  struct known_term {
    shape_feature feature;
    column values;
  };

  [[nodiscard]] std::size_t configs() const { return all_.numbers.size(); }

  [[nodiscard]] double loss(std::size_t row, std::size_t id) const {
    return log_cost_[row][id] - least_[row];
  }

  /// An error matters most where the config is close to winning.
  [[nodiscard]] double weight(std::size_t row, std::size_t id) const {
    constexpr double steepness = 12;
    return 1 / (1 + steepness * loss(row, id));
  }

  [[nodiscard]] std::vector<known_term> tabulated(
      std::vector<shape_feature> const& features) const {
    std::vector<known_term> known;
    for (auto const& feature : features) {
      column values(shapes_.size());
      std::transform(shapes_.begin(), shapes_.end(), values.begin(), feature);
      auto const [least, most] = std::minmax_element(values.begin(), values.end());
      if (*least < *most) known.push_back({feature, std::move(values)});
    }
    return known;
  }

  [[nodiscard]] cost_estimate fit(std::size_t id, column const& shared,
                                  std::vector<known_term> const& general) const {
    constexpr std::size_t most_terms = 14;
    constexpr int most_waves = 4;  // They take most of a choice's time.
    constexpr double noise = 0.01;
    column target(shapes_.size());
    column weights(shapes_.size());
    for (std::size_t row = 0; row < shapes_.size(); ++row) {
      target[row] = log_cost_[row][id] - shared[row];
      weights[row] = weight(row, id);
    }
    constexpr double never_ran = 100;
    if (*std::max_element(weights.begin(), weights.end()) == 0) return {never_ran};

    // Not kept for the next round, since those of all configs would take hundreds of MiB.
    auto const grids = tabulated(
        grid_features(all_.pattern, possible_tiles(all_.numbers[id]), all_.multiprocessors));
    stepwise_fit steps(std::move(target), weights);
    for (auto const& one : general) steps.offer(one.values);
    for (auto const& one : grids) steps.offer(one.values);
    for (int waves = 0; steps.taken().size() < most_terms && steps.advance(noise);) {
      if (steps.taken().back() >= general.size() && ++waves == most_waves)
        steps.withdraw_from(general.size());
    }
    auto const coefficients = steps.coefficients();
    cost_estimate estimate{coefficients[0]};
    for (std::size_t const at : steps.taken()) {
      auto const& taken = at < general.size() ? general[at] : grids[at - general.size()];
      estimate.terms.push_back({coefficients[estimate.terms.size() + 1], taken.feature});
    }
    return estimate;
  }

  dispatch_evidence const& all_;
  std::vector<extents> shapes_;
  cost_table log_cost_;
  column least_;
};

/// What a header with that order and those estimates loses on one shape of the evidence.
inline double dispatched_loss(dispatch_evidence const& evidence, std::size_t row,
                              std::vector<std::size_t> ids,
                              std::vector<cost_estimate> const& estimates = {}) {
  std::erase_if(ids, [&](std::size_t id) { return !std::isfinite(evidence.cost[row][id]); });
  auto const cheaper = [&](std::size_t a, std::size_t b) {
    return !estimates.empty() &&
           estimates[a](evidence.shapes[row]) < estimates[b](evidence.shapes[row]);
  };
  return evidence.cost[row][*std::min_element(ids.begin(), ids.end(), cheaper)] /
         evidence.best[row];
}

TOURNEY_ENTRY learned_dispatch learn_dispatch(dispatch_evidence const& evidence) {
  constexpr std::size_t folds = 5;
  std::vector<std::size_t> rows(evidence.shapes.size());
  std::iota(rows.begin(), rows.end(), std::size_t{0});
  dispatch_learner const whole(evidence, rows);
  learned_dispatch learned{whole.order()};
  if (rows.size() < 2 * folds) return learned;

  random_stream(0).shuffle(rows);
  std::vector<double> by_order;
  std::vector<double> by_estimates;
  for (std::size_t fold = 0; fold < folds; ++fold) {
    std::vector<std::size_t> seen;
    for (std::size_t at = 0; at < rows.size(); ++at) {
      if (at % folds != fold) seen.push_back(rows[at]);
    }
    dispatch_learner const part(evidence, seen);
    auto const order = part.order();
    auto const estimates = part.estimates();
    for (std::size_t at = fold; at < rows.size(); at += folds) {
      by_order.push_back(dispatched_loss(evidence, rows[at], order));
      by_estimates.push_back(dispatched_loss(evidence, rows[at], order, estimates));
    }
  }
  bool const helps = stats::geometric_mean(by_estimates) < stats::geometric_mean(by_order);
  if (helps) learned.estimates = whole.estimates();
  auto const& losses = helps ? by_estimates : by_order;
  learned.held_out = {*stats::geometric_mean(losses),
                      *std::max_element(losses.begin(), losses.end())};
  return learned;
}

}  // namespace tourney::detail
