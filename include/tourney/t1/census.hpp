#pragma once

// Slow to compile: include it from .ipp files only.

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>
#include <string>
#include <vector>

#include "tourney/t1/parameters.hpp"

namespace tourney::detail::t1 {

/// Counts the valid configs, and lists them if they are few enough. A condition is asked as soon as
/// its knobs have values, and knobs that no chain of conditions ties together are walked apart.
class census {
 public:
  static constexpr std::size_t usual_steps = 200'000'000;  // A few seconds.

  explicit census(parameters const& all, std::size_t most_steps = usual_steps)
      : all_(all),
        most_steps_(most_steps),
        scope_(all.names.size()),
        levels_(all.names.size()),
        placed_(all.names.size()),
        asked_(all.conditions.size()) {
    for (auto const& rule : all.conditions) {
      if (rule.used().empty() && !rule({}, steps_).truth()) configs_ = 0;
    }
    while (configs_ > 0 && std::count(placed_.begin(), placed_.end(), false) > 0) {
      walk(groups_.emplace_back(next_group()), 0, "");
      configs_ *= static_cast<double>(groups_.back().count);
      if (gave_up()) return;
    }
  }

  /// Empty if the walk took too many steps.
  [[nodiscard]] std::optional<double> count() const {
    return gave_up() ? std::nullopt : std::optional(configs_);
  }

  /// A row of levels for each config, in the order of the file's parameters and values.
  [[nodiscard]] std::optional<std::vector<level>> table() const {
    if (gave_up() || configs_ > search_space::max_configs) return std::nullopt;
    std::size_t const width = levels_.size();
    std::vector<std::size_t> order(static_cast<std::size_t>(configs_));
    std::iota(order.begin(), order.end(), std::size_t{0});
    std::vector<level> rows(order.size() * width);
    for (std::size_t const row : order) {
      std::size_t rest = row;
      for (auto const& one : groups_) {
        level const* own = &one.rows[rest % one.count * one.turns.size()];
        for (auto const& next : one.turns) rows[row * width + next.knob] = *own++;
        rest /= one.count;
      }
    }
    auto const start = [&](std::size_t row) { return rows.data() + row * width; };
    std::sort(order.begin(), order.end(), [&](std::size_t a, std::size_t b) {
      return std::lexicographical_compare(start(a), start(a + 1), start(b), start(b + 1));
    });
    std::vector<level> sorted;
    sorted.reserve(rows.size());
    for (std::size_t const row : order) sorted.insert(sorted.end(), start(row), start(row + 1));
    return sorted;
  }

 private:
  struct turn {
    std::size_t knob;
    std::vector<expression const*> rules{};  ///< Those that this knob's value completes.
  };
  struct group {
    std::vector<turn> turns;
    std::vector<level> rows;
    std::size_t count = 0;
  };

  [[nodiscard]] bool gave_up() const { return steps_ > most_steps_; }

  /// The logarithm of the number of values that it still waits for.
  [[nodiscard]] double openness(expression const& rule) const {
    double sum = 0;
    for (std::size_t const knob : rule.used())
      sum += placed_[knob] ? 0 : std::log(static_cast<double>(all_.values[knob].size()));
    return sum;
  }

  /// The condition that is soonest complete, among those that are tied to the group if it has
  /// begun.
  [[nodiscard]] expression const* next_rule(bool begun) const {
    expression const* best = nullptr;
    for (std::size_t at = 0; at < asked_.size(); ++at) {
      auto const& rule = all_.conditions[at];
      bool const tied = std::any_of(rule.used().begin(), rule.used().end(),
                                    [&](std::size_t knob) { return placed_[knob]; });
      if (asked_[at] || rule.used().empty() || (begun && !tied)) continue;
      if (best == nullptr || openness(rule) < openness(*best)) best = &rule;
    }
    return best;
  }

  void place(group& into, std::size_t knob) {
    if (placed_[knob]) return;
    placed_[knob] = true;
    turn& added = into.turns.emplace_back(turn{knob});
    for (std::size_t at = 0; at < asked_.size(); ++at) {
      auto const& used = all_.conditions[at].used();
      if (asked_[at] || used.empty() ||
          !std::all_of(used.begin(), used.end(), [&](std::size_t one) { return placed_[one]; }))
        continue;
      asked_[at] = true;
      added.rules.push_back(&all_.conditions[at]);
    }
  }

  group next_group() {
    group made;
    while (auto const* const rule = next_rule(!made.turns.empty())) {
      for (std::size_t const knob : rule->used()) place(made, knob);
    }
    if (made.turns.empty())
      place(made, std::find(placed_.begin(), placed_.end(), false) - placed_.begin());
    return made;
  }

  /// A condition may rely on another, as a division does on one that rules out zero. So a `fault`
  /// counts only for a config that no condition refuses.
  void walk(group& along, std::size_t depth, std::string const& fault) {
    if (depth == along.turns.size()) return keep(along, fault);
    auto const& [knob, rules] = along.turns[depth];
    for (std::size_t at = 0; at < all_.values[knob].size() && ++steps_ <= most_steps_; ++at) {
      scope_[knob] = all_.values[knob][at];
      levels_[knob] = static_cast<level>(at);
      std::string own;
      auto const admits = [&](expression const* rule) {
        try {
          return (*rule)(scope_, steps_).truth();
        } catch (error const& cause) {
          own = cause.what();
          return true;
        }
      };
      if (std::all_of(rules.begin(), rules.end(), admits))
        walk(along, depth + 1, fault.empty() ? own : fault);
    }
  }

  void keep(group& into, std::string const& fault) {
    if (!fault.empty()) {
      std::string words = fault + "\nThat is with";
      for (auto const& one : into.turns)
        words += fmt::format(" {}={}", all_.names[one.knob], scope_[one.knob].source());
      throw error(words + ", which no other condition refuses.");
    }
    if (configs_ * static_cast<double>(++into.count) > search_space::max_configs) return;
    for (auto const& one : into.turns) into.rows.push_back(levels_[one.knob]);
  }

  parameters const& all_;
  std::size_t most_steps_;
  std::vector<value> scope_;
  point levels_;
  std::vector<bool> placed_;  ///< By knob.
  std::vector<bool> asked_;   ///< By condition.
  std::vector<group> groups_;
  double configs_ = 1;
  std::size_t steps_ = 0;
};

}  // namespace tourney::detail::t1
