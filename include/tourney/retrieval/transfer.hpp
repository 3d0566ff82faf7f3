#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <span>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "tourney/retrieval/regression_forest.hpp"
#include "tourney/search/retriever.hpp"

namespace tourney::detail {

/// A past result, in the levels of the space that asks. It need not be valid there.
struct past_point {
  point levels;
  double us = 0;        ///< Infinite if it failed.
  bool mapped = false;  ///< A value is only the nearest that this space has.
};

/// Results of the same kernel on another GPU or shape, or of another version of it.
struct transfer_source {
  std::string id;
  std::string gpu;
  std::vector<past_point> results{};
  std::vector<std::size_t> lacked_knobs{};  ///< Those whose levels in the results mean nothing.
  bool only_fastest = false;                ///< So what it leaves out is likely to be slower.
  double affinity = 1;                      ///< How like the workload it seems beforehand, up to 1.
};

/// Of shapes that lie so many doublings apart.
inline double affinity_across(double doublings) {
  return 1 / std::sqrt(1 + std::max(0.0, doublings));
}

/// A retriever's neighbours as sources.
inline std::vector<transfer_source> sources_of(search_space const& space,
                                               std::span<neighbour const> neighbours) {
  std::vector<transfer_source> sources;
  for (auto const& near : neighbours) {
    transfer_source source{near.id, near.gpu};
    for (auto const& one : near.hints) {
      source.results.push_back(
          {{space.levels(one.id).begin(), space.levels(one.id).end()}, one.us});
    }
    source.only_fastest = true;
    source.affinity = affinity_across(near.shape_distance);
    if (!near.hints.empty()) sources.push_back(std::move(source));
  }
  return sources;
}

/// How fast one source says that any point is, from 0 to 1 for its best: as it was measured there,
/// or else as a forest of its results predicts.
class source_model {
 public:
  source_model(search_space const& space, transfer_source source, random_stream& random)
      : lacked_(std::move(source.lacked_knobs)) {
    auto& results = source.results;
    std::stable_sort(results.begin(), results.end(), [](auto const& a, auto const& b) {
      return std::pair(a.mapped, a.us) < std::pair(b.mapped, b.us);
    });
    double best = HUGE_VAL;
    for (auto const& one : results) best = std::min(best, one.us);
    std::vector<valued_point> rows;
    float slowest = 1;
    for (auto const& one : results) {
      auto const speed = static_cast<float>(one.us > best ? best / one.us : 1);
      auto const [known, is_new] = measured_.try_emplace(key_of(one.levels), speed);
      if (is_new) rows.push_back({known->first, speed});
      slowest = std::min(slowest, speed);
    }
    if (source.only_fastest) {
      constexpr float below_slowest = 0.8F;
      for (auto const& levels : space.draw(random, 2 * rows.size() + 16)) {
        if (auto key = key_of(levels); !measured_.contains(key))
          rows.push_back({std::move(key), below_slowest * slowest});
      }
    }
    forest_ = regression_forest(rows, random);
  }

  [[nodiscard]] float speed(point const& levels) const {
    constexpr float unproven = 0.99F;  // Or all that share a leaf with the best would tie with it.
    auto const found = lacked_.empty() ? measured_.find(levels) : measured_.find(key_of(levels));
    return found != measured_.end() ? found->second : unproven * forest_.predict(levels);
  }

 private:
  [[nodiscard]] point key_of(point levels) const {
    for (auto const knob : lacked_) levels[knob] = 0;
    return levels;
  }

  std::vector<std::size_t> lacked_;
  std::unordered_map<point, float, point_hash> measured_;
  regression_forest forest_;
};

/// What past results say of one workload's space, before any of its own. It depends on its
/// arguments alone, and threads may share it. How far to trust each source is for a search to
/// learn.
class transfer_model {
 public:
  transfer_model() = default;

  /// Each source needs a result that did not fail.
  transfer_model(search_space const& space, std::vector<transfer_source> const& sources) {
    if (sources.empty() || space.empty()) return;
    random_stream random(0);
    double total = 0;
    for (auto const& source : sources) total += source.affinity;
    for (auto const& source : sources) {
      models_.emplace_back(space, source, random);
      affinity_ = std::max(affinity_, source.affinity * (source.only_fastest ? 0.5 : 1));
      shares_.push_back(static_cast<float>(source.affinity / total));
    }
    auto const valid = candidates(space, sources, random);
    leaders_.push_back(best_of(valid, [&](point const& levels) { return consensus(levels); }));
    for (auto const& model : models_) {
      leaders_.push_back(best_of(valid, [&](point const& levels) { return model.speed(levels); }));
    }
  }

  [[nodiscard]] std::size_t sources() const { return models_.size(); }
  [[nodiscard]] float share(std::size_t source) const { return shares_[source]; }

  /// That of the closest source, less if it holds only its fastest results.
  [[nodiscard]] double affinity() const { return affinity_; }

  /// From 0 to 1.
  [[nodiscard]] float speed(std::size_t source, point const& levels) const {
    return models_[source].speed(levels);
  }

  /// The sources' mean speed, by their shares.
  [[nodiscard]] float consensus(point const& levels) const {
    float sum = 0;
    for (std::size_t at = 0; at < sources(); ++at) sum += share(at) * speed(at, levels);
    return sum;
  }

  /// Valid points, best first: a list by the consensus, and then one by each source.
  [[nodiscard]] std::vector<std::vector<point>> const& leaders() const { return leaders_; }

 private:
  static constexpr std::size_t most_leaders = 512;

  /// All of a small space. Of another, the sources' fastest and a sample.
  static std::vector<point> candidates(search_space const& space,
                                       std::vector<transfer_source> const& sources,
                                       random_stream& random) {
    constexpr std::size_t most_listed = 50'000;
    constexpr std::size_t most_repairs = 8;
    std::vector<point> valid;
    auto const add = [&](config id) {
      valid.emplace_back(space.levels(id).begin(), space.levels(id).end());
    };
    if (space.listed() && space.size() <= most_listed) {
      for (config id = 0; id < space.size(); ++id) add(id);
    } else {
      valid = space.draw(random, 4 * most_leaders);
      for (auto const& source : sources) {
        std::vector<past_point const*> fastest;
        fastest.reserve(source.results.size());
        for (auto const& one : source.results) fastest.push_back(&one);
        std::stable_sort(fastest.begin(), fastest.end(),
                         [](auto* a, auto* b) { return a->us < b->us; });
        for (std::size_t at = 0; at < std::min(fastest.size(), 4 * most_leaders); ++at) {
          if (space.admits(fastest[at]->levels)) {
            valid.push_back(fastest[at]->levels);
          } else if (at < most_repairs) {
            add(space.nearest(fastest[at]->levels));
          }
        }
      }
      std::sort(valid.begin(), valid.end());
      valid.erase(std::unique(valid.begin(), valid.end()), valid.end());
    }
    random.shuffle(valid);  // Ties must not favour one corner.
    return valid;
  }

  template <class Score>
  static std::vector<point> best_of(std::vector<point> const& valid, Score const& score) {
    std::vector<std::pair<float, std::size_t>> order;
    order.reserve(valid.size());
    for (auto const& levels : valid) order.emplace_back(-score(levels), order.size());
    std::sort(order.begin(), order.end());
    order.resize(std::min(order.size(), most_leaders));
    std::vector<point> best;
    best.reserve(order.size());
    for (auto const& entry : order) best.push_back(valid[entry.second]);
    return best;
  }

  std::vector<source_model> models_;
  std::vector<float> shares_;
  double affinity_ = 0;
  std::vector<std::vector<point>> leaders_;
};

}  // namespace tourney::detail
