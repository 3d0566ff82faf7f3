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

/// Untried configs that wait for a score. None is offered twice.
class candidate_pool {
 public:
  explicit candidate_pool(run& current) : run_(current) {}

  void add(config id) {
    if (!run_.tried(id) && seen_.insert(id).second) waiting_.push_back(id);
  }

  /// The configs that differ from `centre` in one knob, by any amount. Of a knob with more than
  /// `values_per_knob` values, the next ones and a sample.
  void add_neighbours(config centre, std::size_t values_per_knob) {
    auto const& space = run_.space();
    auto const from = space.levels(centre);
    std::vector<level> levels(from.begin(), from.end());
    for (std::size_t knob = 0; knob < levels.size(); ++knob) {
      std::size_t const count = space.knobs()[knob].values.size();
      for (std::size_t turn = 0; turn < std::min(count - 1, values_per_knob); ++turn) {
        std::size_t const step = turn == 0 ? count - 1 : turn;
        bool const sampled = turn > 1 && count - 1 > values_per_knob;
        levels[knob] =
            static_cast<level>(sampled ? run_.random().below(count) : (from[knob] + step) % count);
        if (auto const id = space.find(levels)) add(*id);
      }
      levels[knob] = from[knob];
    }
  }

  std::vector<config> take() { return std::exchange(waiting_, {}); }

 private:
  run& run_;
  std::unordered_set<config> seen_;
  std::vector<config> waiting_;
};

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
      config const id = informed ? choose(remember(ranked)) : run_.draw_untried();
      if (!run_.done()) run_.evaluate(id);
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

  config choose(std::span<trial const> ranked) {
    std::vector<config> ids;
    for (auto const& one : ranked) ids.push_back(one.id);
    Eigen::VectorXf const scores = scores_of(ranked, settings_);
    model_.fit(ids, scores, run_.random());

    candidate_pool pool(run_);
    for (auto const& earlier : std::exchange(shortlist_, {})) pool.add(earlier.id);
    for (std::size_t at = 0; at < std::min(settings_.parents, count_correct(ranked)); ++at) {
      pool.add_neighbours(ids[at], settings_.values_per_knob);
    }
    for (std::size_t at = 0; at < settings_.random_candidates; ++at) pool.add(run_.draw_untried());
    consider(pool.take(), scores[0]);
    for (std::size_t at = 0; at < std::min(settings_.climbers, shortlist_.size()); ++at) {
      pool.add_neighbours(shortlist_[at].id, settings_.values_per_knob);
    }
    consider(pool.take(), scores[0]);
    return shortlist_.front().id;
  }

  void consider(std::vector<config> const& ids, float to_beat) {
    if (ids.empty()) return;
    auto const [mean, deviation] = model_.predict(ids);
    for (Eigen::Index at = 0; at < mean.size(); ++at) {
      shortlist_.push_back({ids[at], expected_improvement(mean[at] - to_beat, deviation[at])});
    }
    std::stable_sort(shortlist_.begin(), shortlist_.end(),
                     [](prospect a, prospect b) { return a.gain > b.gain; });
    shortlist_.resize(std::min(shortlist_.size(), settings_.shortlist));
  }

  struct prospect {
    config id = 0;
    double gain = 0;
  };

  run& run_;
  auto_options settings_;
  gaussian_process model_;
  std::vector<prospect> shortlist_;  ///< Best first. The next choice scores them again.
};

}  // namespace tourney::detail
