#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <functional>
#include <numeric>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "tourney/search/space_model.hpp"
#include "tourney/support/random.hpp"

namespace tourney::detail {

inline int steps_between(std::span<level const> a, std::span<level const> b) {
  return std::transform_reduce(a.begin(), a.end(), b.begin(), 0, std::plus{},
                               [](int from, int to) { return std::abs(from - to); });
}

/// Finds the valid points of a space from its rules alone. Where they are rare it changes one knob
/// at a time, never to break a rule that held, so six rules that each pass one point in ten cost
/// about sixty tries and not a million. Effort is counted in points tried, so a seed repeats it.
class space_walker {
 public:
  /// Only the knobs that `may_move` accepts ever change.
  template <class Filter>
  space_walker(std::span<knob_info const> knobs, space_model const& model, random_stream& random,
               Filter const& may_move)
      : knobs_(knobs), model_(model), random_(random) {
    for (std::size_t knob = 0; knob < knobs.size(); ++knob) {
      if (knobs[knob].values.size() > 1 && may_move(knobs[knob])) movable_.push_back(knob);
    }
  }

  space_walker(std::span<knob_info const> knobs, space_model const& model, random_stream& random)
      : space_walker(knobs, model, random, [](knob_info const& /*knob*/) { return true; }) {}

  [[nodiscard]] std::size_t effort() const { return effort_; }

  /// A valid point, unless the effort reaches `limit` first. It is uniform where one point in a
  /// hundred is valid, or more.
  std::optional<point> draw(point levels, std::size_t limit) {
    constexpr int plain_draws = 256;
    for (int drawn = 0; drawn < plain_draws && plain_draws_work(); ++drawn) {
      scatter(levels);
      if (is_valid(levels)) {
        ++plain_hits_;
        return levels;
      }
      ++plain_misses_;
    }
    while (effort_ < limit && !movable_.empty()) {
      scatter(levels);
      if (climb(levels, limit)) return levels;
    }
    return std::nullopt;
  }

  /// Changes a valid point's knobs in turn, each to any value that keeps it valid.
  void stir(point& levels, std::size_t moves) {
    for (; moves > 0 && !movable_.empty(); --moves) hop(levels, any_knob(), model_.rules());
  }

  /// A valid point near `wanted`, if it can be repaired within the effort.
  std::optional<point> repair(point const& wanted, std::size_t limit) {
    constexpr int tries = 4;
    if (is_valid(wanted)) return wanted;
    std::optional<point> best;
    for (int tried = 0; tried < tries && effort_ < limit; ++tried) {
      point levels = wanted;
      if (!climb(levels, limit, &wanted) && !climb(levels, limit)) continue;
      approach(levels, wanted);
      if (!best || steps_between(levels, wanted) < steps_between(*best, wanted)) best = levels;
    }
    if (!best && (best = draw(wanted, limit))) approach(*best, wanted);
    return best;
  }

  /// Brings a valid point as near to `wanted` as changes of one knob can.
  void approach(point& levels, point const& wanted) {
    for (point before; before != levels;) {
      before = levels;
      for (auto const knob : movable_) {
        if (levels[knob] != wanted[knob]) move(levels, knob, wanted);
      }
    }
  }

  /// The share of all points that are valid: the product of each rule's share among the points
  /// that meet the rules before it (subset simulation; Au and Beck, 2001). `valid` is one of them.
  double valid_share(point const& valid) {
    constexpr std::size_t chains = 1024;
    constexpr std::size_t fewest_steps = 20'000;
    constexpr std::size_t most_steps = 5'000'000;
    std::vector<point> walkers(chains, valid);
    double share = 1;
    for (std::size_t held = 0; held < model_.rules() && !movable_.empty(); ++held) {
      std::vector<point> passed;
      std::vector<std::size_t> met;
      met.reserve(walkers.size());
      for (auto const& levels : walkers) met.push_back(model_.rules_met(levels));
      std::size_t steps = 0;
      for (point other; steps < fewest_steps || (passed.size() < 4 * chains && steps < most_steps);
           ++steps) {
        // A leap mixes quickly where the rules so far are loose, and a step where they are tight.
        std::size_t const at = steps % walkers.size();
        other = walkers[at];
        if (held == 0 || random_.below(2) == 0) {
          scatter(other);
        } else {
          auto const knob = any_knob();
          other[knob] = static_cast<level>(random_.below(knobs_[knob].values.size()));
        }
        if (auto const now = model_.rules_met(other); now >= held) {
          walkers[at] = other;
          met[at] = now;
        }
        if (met[at] > held) passed.push_back(walkers[at]);
      }
      share *=
          static_cast<double>(std::max<std::size_t>(1, passed.size())) / static_cast<double>(steps);
      if (passed.empty()) passed.push_back(valid);
      for (auto& levels : walkers) levels = passed[random_.below(passed.size())];
    }
    return share;
  }

 private:
  static constexpr std::size_t stretch = 64;
  static constexpr std::size_t longest_scan = 4096;

  bool is_valid(point const& levels) {
    ++effort_;
    return model_.rules_met(levels) == model_.rules();
  }

  /// A batch does not pay for them again and again in a space where they never succeed.
  [[nodiscard]] bool plain_draws_work() const { return plain_misses_ < 512 * (plain_hits_ + 1); }

  std::size_t any_knob() { return movable_[random_.below(movable_.size())]; }

  void scatter(point& levels) {
    for (auto const knob : movable_) {
      levels[knob] = static_cast<level>(random_.below(knobs_[knob].values.size()));
    }
  }

  /// Fills `met_` for the knob's values, or a stretch of them that holds the present one. Gives
  /// the first's level.
  level scan(point const& levels, std::size_t knob) {
    return scan(levels, knob, levels[knob] / longest_scan * longest_scan, longest_scan);
  }

  level scan(point const& levels, std::size_t knob, std::size_t first, std::size_t most) {
    met_.resize(std::min(most, knobs_[knob].values.size() - first));
    model_.rules_met_along(levels, knob, static_cast<level>(first), met_);
    effort_ += met_.size();
    return static_cast<level>(first);
  }

  [[nodiscard]] std::size_t count_from(std::size_t least) const {
    return std::count_if(met_.begin(), met_.end(), [&](std::size_t met) { return met >= least; });
  }

  /// Any of the scanned values that meet at least so many rules.
  level pick_from(std::size_t least) {
    std::size_t skipped = random_.below(count_from(least));
    level at = 0;
    while (met_[at] < least || skipped-- > 0) ++at;
    return at;
  }

  /// Gives the knob any value that meets the most rules, and no fewer than the `held` ones. Of a
  /// long range it looks at a random stretch, since most knobs do not bear on the rule at hand.
  std::size_t hop(point& levels, std::size_t knob, std::size_t held) {
    std::size_t const count = knobs_[knob].values.size();
    std::size_t const first = count > stretch ? random_.below(count) / stretch * stretch : 0;
    scan(levels, knob, first, stretch);
    std::size_t const most = *std::max_element(met_.begin(), met_.end());
    if (most >= held) levels[knob] = static_cast<level>(first + pick_from(most));
    return std::max(most, held);
  }

  /// Of the knob's values that meet the most rules, gives it the nearest to `wanted`.
  std::size_t move(point& levels, std::size_t knob, point const& wanted) {
    level const first = scan(levels, knob);
    std::size_t const most = *std::max_element(met_.begin(), met_.end());
    auto const gap = [&](std::size_t at) { return std::abs(int(at) - wanted[knob]); };
    bool holds = met_[levels[knob] - first] == most;
    for (std::size_t at = first; at < first + met_.size(); ++at) {
      if (met_[at - first] != most || (holds && gap(at) >= gap(levels[knob]))) continue;
      levels[knob] = static_cast<level>(at);
      holds = true;
    }
    return most;
  }

  /// Moves until all rules hold. Gives up once no further rule has been met for a while.
  bool climb(point& levels, std::size_t limit, point const* wanted = nullptr) {
    std::size_t patience = 0;
    for (auto const knob : movable_) {
      patience += wanted != nullptr
                      ? 4
                      : 32 + 4 * std::min(knobs_[knob].values.size(), longest_scan) / stretch;
    }
    std::size_t most = model_.rules_met(levels);
    for (std::size_t idle = 0; idle < patience && effort_ < limit; ++idle) {
      std::size_t const met =
          wanted != nullptr ? move(levels, any_knob(), *wanted) : hop(levels, any_knob(), most);
      if (met == model_.rules()) return true;
      if (met > std::exchange(most, met)) idle = 0;
    }
    return false;
  }

  std::span<knob_info const> knobs_;
  space_model const& model_;
  random_stream& random_;
  std::vector<std::size_t> movable_;
  std::vector<std::uint16_t> met_;
  std::size_t effort_ = 0;
  std::size_t plain_hits_ = 0;
  std::size_t plain_misses_ = 0;
};

}  // namespace tourney::detail
