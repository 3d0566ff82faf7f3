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
#include "tourney/arms/scores.hpp"

namespace tourney::detail {

inline double expected_improvement(double lead, double deviation) {
  double const z = lead / deviation;
  double const density = std::exp(-z * z / 2) * std::numbers::inv_sqrtpi / std::numbers::sqrt2;
  return lead * std::erfc(-z / std::numbers::sqrt2) / 2 + deviation * density;
}

/// Bayesian optimisation whose cost per choice does not grow with the space: it scores a few
/// hundred candidates, with a model of a bounded number of results.
class auto_engine {
 public:
  /// `past` may have no sources.
  auto_engine(run& current, transfer_model const& past, auto_options const& settings)
      : run_(current),
        past_(past),
        settings_(settings),
        guesses_(rules_of_thumb(current.space(), settings)),
        model_(current.space(), settings.process) {}

  void search() {
    while (!run_.done()) {
      auto const ranked = ranked_trials(run_);
      bool const led = past_.sources() > 0 && is_turn_of_sources();
      bool const informed = !is_turn_to_guess(led, ranked.size()) && run_.best();
      run_.begin_stage(led ? led_stage : informed ? "auto" : "auto_initial");
      auto id = informed ? choose(remember(ranked), led) : guess(led);
      if (!id) id = run_.find_untried();
      if (!run_.done()) run_.propose(*id);
    }
  }

 private:
  static constexpr char const* led_stage = "auto_transfer";

  /// The sources lead for as long as that pays. After a few choices without gain they get ever
  /// fewer turns, since no result in the region that they favour can show that another is better.
  /// That comes the sooner, the further their favourite has proved to be from the best.
  bool is_turn_of_sources() {
    constexpr double gain = 0.99;
    constexpr double back_off = 4;
    double best = HUGE_VAL;
    double misses = 0;
    double favourite_us = 0;
    for (auto const& line : run_.history()) {
      bool const gains = line.result.ok() && line.result.us < gain * best;
      if (gains) best = line.result.us;
      if (line.stage != led_stage) continue;
      misses = gains ? 0 : misses + 1;
      if (favourite_us == 0 && line.result.ok()) favourite_us = line.result.us;
    }
    double const credit =
        std::pow(past_.affinity(), 2) * (favourite_us > 0 ? best / favourite_us : 1);
    double const overdue = misses + 1 - settings_.transfer.patience * credit;
    bool const is_turn = turns_passed_ >= back_off * overdue;
    turns_passed_ = is_turn ? 0 : turns_passed_ + 1;
    return is_turn;
  }

  /// The sources' favourite is always tried. The results that they lead to are all alike, and so do
  /// not stand for initial configs.
  bool is_turn_to_guess(bool led, std::size_t results) {
    if (led) return !run_.tried(past_.leaders()[0][0]);
    bool const is_early = past_.sources() > 0 && ++own_turns_ < settings_.initial_configs;
    return is_early || results < settings_.initial_configs;
  }

  /// Before there are results to go by: the sources' favourite, or else the likeliest of some
  /// draws.
  std::optional<config> guess(bool led) {
    candidate_pool pool(run_);
    if (led) pool.add_first(past_.leaders()[0], 1);
    auto points = pool.take();
    bool const guesses_fail =
        !run_.best() && run_.history().size() >= 4 * settings_.initial_configs;
    if (points.empty() && !guesses_fail) {
      pool.add_random(settings_.initial_candidates);
      points = pool.take();
    }
    auto const promise = [&](point const& levels) {
      float sum = 0;
      for (auto const& trend : guesses_) sum += trend.slope.mean * trend.of(levels);
      return sum;
    };
    auto const best =
        std::max_element(points.begin(), points.end(),
                         [&](auto const& a, auto const& b) { return promise(a) < promise(b); });
    return best == points.end() ? std::nullopt : run_.space().find(*best);
  }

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
  std::optional<config> choose(std::span<trial const> ranked, bool led) {
    std::vector<config> ids;
    for (auto const& one : ranked) ids.push_back(one.id);
    auto const known = points_of(ids);
    Eigen::VectorXf scores = scores_of(ranked, settings_);
    float settled = 1;
    auto trends = guesses_;
    if (led) {
      auto const& transfer = settings_.transfer;
      settled =
          1 / (1 + std::pow(transfer.settled_after / static_cast<float>(ranked.size()), 2.0F));
      scores = settled * scores + (1 - settled) * speeds_of(ranked, settings_);
      add_transfer_trends(trends, past_, std::lerp(transfer.first_leeway, transfer.leeway, settled),
                          transfer);
    }
    model_.fit(known, scores, std::move(trends), run_.random());
    float const to_beat = std::max(scores[0], believe_pending()) + settled * settings_.margin;

    candidate_pool pool(run_);
    for (auto const& earlier : std::exchange(shortlist_, {})) pool.add(earlier.levels);
    auto const parents = std::span(known).first(std::min(settings_.parents, count_correct(ranked)));
    for (auto const& parent : parents) pool.add_neighbours(parent, settings_.values_per_knob);
    pool.add_joint_moves(parents, settings_.joint_moves);
    for (auto const& leaders : past_.leaders()) pool.add_first(leaders, settings_.shortlist);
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
    std::size_t const count = std::min(pending.size(), settings_.remembered / 2);
    return model_.believe(points_of(std::span(pending).last(count))).maxCoeff();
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
  transfer_model const& past_;
  auto_options settings_;
  std::vector<score_trend> guesses_;
  gaussian_process model_;
  std::size_t own_turns_ = 0;
  int turns_passed_ = 0;             ///< Since the sources last led.
  std::vector<prospect> shortlist_;  ///< Best first. The next choice scores them again.
};

}  // namespace tourney::detail
