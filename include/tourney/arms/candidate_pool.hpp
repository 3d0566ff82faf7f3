#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <span>
#include <unordered_set>
#include <utility>
#include <vector>

#include "tourney/search/run.hpp"

namespace tourney::detail {

/// Valid, untried points that wait for a score. None is offered twice, and none gets an id.
class candidate_pool {
 public:
  explicit candidate_pool(run& current) : run_(current), space_(current.space()) {}

  /// Whether it was taken.
  bool add(point const& levels) {
    if (!space_.admits(levels) || run_.tried(levels) || !seen_.insert(levels).second) return false;
    waiting_.push_back(levels);
    return true;
  }

  void add(config id) { add(point(space_.levels(id).begin(), space_.levels(id).end())); }

  /// The first `count` that are untried.
  void add_first(std::span<point const> points, std::size_t count) {
    for (auto const& levels : points) {
      if (run_.tried(levels)) continue;
      if (count-- == 0) return;
      add(levels);
    }
  }

  void add_random(std::size_t count) {
    if (space_.listed()) {
      for (; count > 0; --count) add(run_.draw_untried());
    } else {
      for (auto const& levels : space_.draw(run_.random(), count)) add(levels);
    }
  }

  /// The configs that differ from `centre` in one knob, by any amount. Of a knob with more than
  /// `values_per_knob` values, the next ones and a sample.
  void add_neighbours(std::span<level const> centre, std::size_t values_per_knob) {
    point levels(centre.begin(), centre.end());
    if (!space_.listed()) {
      constexpr std::size_t usual_knobs =
          5;  // More than these share their values, to bound the cost.
      values_per_knob = std::max<std::size_t>(
          4, values_per_knob * usual_knobs / std::max(usual_knobs, levels.size()));
    }
    for (std::size_t knob = 0; knob < levels.size(); ++knob) {
      std::size_t const count = space_.knobs()[knob].values.size();
      bool const is_long = count - 1 > values_per_knob;
      if (is_long && !space_.listed()) {
        add_along_range(levels, knob, values_per_knob);
        continue;
      }
      for (std::size_t turn = 0; turn < std::min(count - 1, values_per_knob); ++turn) {
        std::size_t const step = turn == 0 ? count - 1 : turn;
        levels[knob] = static_cast<level>(turn > 1 && is_long ? run_.random().below(count)
                                                              : (centre[knob] + step) % count);
        add(levels);
      }
      levels[knob] = centre[knob];
    }
  }

  /// Tries so many changes of two or three knobs at once, which find what no single change leads
  /// to.
  void add_joint_moves(std::span<point const> parents, std::size_t count) {
    auto& random = run_.random();
    std::vector<std::size_t> knobs;
    for (std::size_t knob = 0; knob < space_.knobs().size(); ++knob) {
      if (space_.knobs()[knob].values.size() > 1) knobs.push_back(knob);
    }
    for (; count > 0 && !parents.empty() && !knobs.empty(); --count) {
      point levels = parents[random.below(parents.size())];
      for (std::size_t moves = 2 + random.below(2); moves > 0; --moves) {
        std::size_t const knob = knobs[random.below(knobs.size())];
        std::size_t const values = space_.knobs()[knob].values.size();
        levels[knob] = static_cast<level>((levels[knob] + 1 + random.below(values - 1)) % values);
      }
      add(levels);
    }
  }

  std::vector<point> take() { return std::exchange(waiting_, {}); }

 private:
  /// Steps of every scale, each to the first valid value from where it lands, since a rule may pass
  /// only one value in hundreds.
  void add_along_range(point levels, std::size_t knob, std::size_t wanted) {
    constexpr int longest_scan = 256;
    auto& random = run_.random();
    std::size_t const count = space_.knobs()[knob].values.size();
    int const from = levels[knob];
    for (; wanted > 0; --wanted) {
      int const way = wanted % 2 == 0 ? 1 : -1;
      std::size_t const room = way > 0 ? count - 1 - from : from;
      if (room == 0) continue;
      std::size_t const reach =
          random.below(2) == 0 ? room : room >> random.below(std::bit_width(room));
      int at = from + way * static_cast<int>(1 + random.below(reach));
      for (int scanned = 0; scanned < longest_scan && at >= 0 && std::cmp_less(at, count);
           ++scanned, at += way) {
        levels[knob] = static_cast<level>(at);
        if (add(levels)) break;
      }
    }
  }

  run& run_;
  search_space const& space_;
  std::unordered_set<point, point_hash> seen_;
  std::vector<point> waiting_;
};

}  // namespace tourney::detail
