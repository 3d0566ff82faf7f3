#pragma once

// Slow to compile: include it from .ipp files only.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numbers>
#include <optional>
#include <span>
#include <unordered_set>
#include <utility>
#include <vector>

#include "tourney/arms/candidate_pool.hpp"
#include "tourney/arms/gaussian_process.hpp"
#include "tourney/arms/ranked_trials.hpp"

namespace tourney::detail {

inline Eigen::ArrayXf standardised(Eigen::ArrayXf values) {
  values -= values.mean();
  return values / (std::sqrt(values.square().mean()) + 1e-6F);
}

/// Higher is better. Speed ignores how slow the slow configs are, and log rank keeps the fast ones
/// apart even when they are close, so that the model spends itself on the top of the space.
inline Eigen::VectorXf scores_of(std::span<trial const> ranked, auto_options const& settings) {
  std::size_t const correct = count_correct(ranked);
  auto const stand_in = static_cast<std::size_t>(
      std::ceil(settings.failure_quantile * static_cast<float>(correct - 1)));
  Eigen::ArrayXf rank(ranked.size());
  Eigen::ArrayXf speed(ranked.size());
  for (std::size_t at = 0; at < ranked.size(); ++at) {
    double const us = ranked[at < correct ? at : stand_in].us;
    auto const first_equal =
        std::partition_point(ranked.begin(), ranked.end(), [&](trial one) { return one.us < us; });
    // A failure ranks just after its stand-in, which may be the only correct config.
    rank[at] = -std::log(static_cast<float>(first_equal - ranked.begin() + (at < correct ? 1 : 2)));
    speed[at] = static_cast<float>(ranked[0].us / us);
  }
  return standardised(settings.speed_share * standardised(speed) +
                      (1 - settings.speed_share) * standardised(rank));
}

inline double expected_improvement(double lead, double deviation) {
  double const z = lead / deviation;
  double const density = std::exp(-z * z / 2) * std::numbers::inv_sqrtpi / std::numbers::sqrt2;
  return lead * std::erfc(-z / std::numbers::sqrt2) / 2 + deviation * density;
}

/// Bayesian optimisation whose cost per choice does not grow with the space: it scores a few
/// hundred candidates, with a model of a bounded number of results.
class auto_engine {
 public:
  auto_engine(run& current, std::vector<score_trend> trends, auto_options const& settings)
      : run_(current),
        settings_(settings),
        model_(current.space(), std::move(trends), settings.process) {}

  void search() {
    while (!run_.done()) {
      auto const ranked = ranked_trials(run_);
      bool const informed = run_.best() && ranked.size() >= settings_.initial_configs;
      run_.begin_stage(informed ? "auto" : "auto_initial");
      auto id = informed ? choose(remember(ranked)) : std::nullopt;
      if (!id) id = run_.find_untried();
      if (!run_.done()) run_.propose(*id);
    }
  }

 private:
  /// In a long run: the best results, and the latest, which show where it has just looked.
  [[nodiscard]] std::vector<trial> remember(std::vector<trial> ranked) const {
    if (ranked.size() <= settings_.remembered) return ranked;
    std::size_t const half = settings_.remembered / 2;
    std::unordered_set<config> latest;
    for (auto const& line : run_.history().last(half)) {
      if (line.id) latest.insert(*line.id);
    }
    auto const is_old = [&](trial one) { return !latest.contains(one.id); };
    ranked.erase(std::remove_if(ranked.begin() + half, ranked.end(), is_old), ranked.end());
    return ranked;
  }

  /// Empty if it met no untried config.
  std::optional<config> choose(std::span<trial const> ranked) {
    std::vector<config> ids;
    for (auto const& one : ranked) ids.push_back(one.id);
    auto const known = points_of(ids);
    Eigen::VectorXf const scores = scores_of(ranked, settings_);
    model_.fit(known, scores, run_.random());
    float const to_beat = std::max(scores[0], believe_pending());

    candidate_pool pool(run_);
    for (auto const& earlier : std::exchange(shortlist_, {})) pool.add(earlier.levels);
    for (std::size_t at = 0; at < std::min(settings_.parents, count_correct(ranked)); ++at) {
      pool.add_neighbours(known[at], settings_.values_per_knob);
    }
    pool.add_random(settings_.random_candidates);
    consider(pool.take(), to_beat);
    for (std::size_t at = 0; at < std::min(settings_.climbers, shortlist_.size()); ++at) {
      pool.add_neighbours(shortlist_[at].levels, settings_.values_per_knob);
    }
    consider(pool.take(), to_beat);
    return shortlist_.empty() ? std::nullopt : run_.space().find(shortlist_.front().levels);
  }

  /// Takes the latest pending configs to turn out as the model expects (the kriging believer of
  /// Ginsbourger, Le Riche and Carraro, 2010), so that it looks elsewhere. Gives their best score.
  float believe_pending() {
    auto const pending = run_.pending_configs();
    if (pending.empty()) return -HUGE_VALF;
    return model_
        .believe(
            points_of(std::span(pending).last(std::min(pending.size(), settings_.remembered / 2))))
        .maxCoeff();
  }

  [[nodiscard]] std::vector<point> points_of(std::span<config const> ids) const {
    std::vector<point> points;
    for (config const id : ids) {
      auto const levels = run_.space().levels(id);
      points.emplace_back(levels.begin(), levels.end());
    }
    return points;
  }

  void consider(std::vector<point> points, float to_beat) {
    if (points.empty()) return;
    auto const [mean, deviation] = model_.predict(points);
    for (Eigen::Index at = 0; at < mean.size(); ++at) {
      shortlist_.push_back(
          {std::move(points[at]), expected_improvement(mean[at] - to_beat, deviation[at])});
    }
    std::stable_sort(shortlist_.begin(), shortlist_.end(),
                     [](prospect const& a, prospect const& b) { return a.gain > b.gain; });
    shortlist_.resize(std::min(shortlist_.size(), settings_.shortlist));
  }

  struct prospect {
    point levels;
    double gain = 0;
  };

  run& run_;
  auto_options settings_;
  gaussian_process model_;
  std::vector<prospect> shortlist_;  ///< Best first. The next choice scores them again.
};

}  // namespace tourney::detail
