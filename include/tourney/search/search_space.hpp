#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <numeric>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "tourney/search/knobs.hpp"
#include "tourney/search/met_configs.hpp"
#include "tourney/search/space_model.hpp"
#include "tourney/support/entry.hpp"
#include "tourney/support/error.hpp"
#include "tourney/support/random.hpp"

namespace tourney {

struct config_count {
  double configs = 0;
  bool exact = true;  ///< Otherwise it is estimated from samples.
};

/// The valid configs of one workload. This is all that an arm knows of a kernel, so the same arm
/// runs on a GPU and on a recorded file.
///
/// A listed space numbers its configs from 0 to `size()`. One that is too large to list numbers
/// them as `find` and `nearest` meet them, so there an id's value means nothing. Copies share ids.
class search_space {
 public:
  static constexpr std::size_t max_knobs = 64;
  static constexpr std::size_t max_values = 65'535;
  static constexpr std::size_t max_configs = 4'000'000;  ///< Of a listed space.

  search_space() = default;

  /// A listed space. `table` has one row of levels for each config. If the `preferred` levels are
  /// not a row, the default is the row nearest to them; if they are empty, there is no default.
  TOURNEY_ENTRY search_space(std::vector<knob_info> knobs, std::vector<level> table,
                             std::span<level const> preferred = {});

  /// An unlisted space. It is `empty()` if a long search finds no valid config.
  TOURNEY_ENTRY search_space(std::vector<knob_info> knobs,
                             std::shared_ptr<detail::space_model const> model,
                             std::span<level const> preferred = {});

  [[nodiscard]] bool listed() const { return model_ == nullptr; }
  [[nodiscard]] bool empty() const { return !contains(0); }
  [[nodiscard]] bool contains(config id) const {
    return id < (listed() ? sorted_.size() : met_->size());
  }

  /// The number of configs of a listed space.
  [[nodiscard]] std::size_t size() const {
    if (listed()) return sorted_.size();
    throw error(
        "this space is too large to list, so it has no size(); use count(), draw() or "
        "draw_untried(), as in docs/arms.md");
  }

  /// The number of different variants among the configs.
  [[nodiscard]] TOURNEY_ENTRY config_count count_variants() const;

  /// An unlisted space estimates it anew on each call, in some milliseconds, always alike.
  [[nodiscard]] TOURNEY_ENTRY config_count count() const;

  [[nodiscard]] std::vector<knob_info> const& knobs() const { return knobs_; }

  /// The kernel author's choice. Other tuners' files name none.
  [[nodiscard]] std::optional<config> default_config() const { return default_; }

  [[nodiscard]] std::span<level const> levels(config id) const {
    if (!listed()) return met_->levels(id);
    return {table_.data() + id * knobs_.size(), knobs_.size()};
  }

  [[nodiscard]] knob_value const& value(config id, std::size_t knob) const {
    return knobs_[knob].values[levels(id)[knob]];
  }

  /// Whether these levels are a valid config. Unlike `find`, it never spends memory on an id.
  [[nodiscard]] TOURNEY_ENTRY bool admits(std::span<level const> wanted) const;

  /// The config with these levels, if it is valid.
  [[nodiscard]] TOURNEY_ENTRY std::optional<config> find(std::span<level const> wanted) const;

  /// The valid config the fewest steps from these levels, or in an unlisted space the nearest that
  /// a short search finds. The space must not be empty.
  [[nodiscard]] TOURNEY_ENTRY config nearest(std::span<level const> wanted) const;

  /// The same among the configs that share their compiled knobs, if there is one.
  [[nodiscard]] TOURNEY_ENTRY std::optional<config> nearest_of_variant(
      std::span<level const> wanted) const;

  /// The levels of `count` valid configs, which may repeat. They are uniform unless fewer than one
  /// point in a hundred is valid. There one batch is far cheaper than as many single draws, and its
  /// later points are variations of its earlier ones. The space must not be empty.
  [[nodiscard]] TOURNEY_ENTRY std::vector<point> draw(random_stream& random,
                                                      std::size_t count) const;

  /// How many steps from one value to the next lie between a config and these levels.
  [[nodiscard]] TOURNEY_ENTRY int steps(config id, std::span<level const> wanted) const;

  /// The levels of the compiled knobs alone. Configs that share them share a kernel.
  [[nodiscard]] std::vector<level> variant_of(config id) const {
    std::vector<level> compiled;
    auto const all = levels(id);
    for (std::size_t knob = 0; knob < knobs_.size(); ++knob) {
      if (knobs_[knob].compiled) compiled.push_back(all[knob]);
    }
    return compiled;
  }

  /// As in "threads=256 online=true".
  [[nodiscard]] std::string describe(config id) const {
    std::string words;
    for (std::size_t knob = 0; knob < knobs_.size(); ++knob) {
      if (knob > 0) words += ' ';
      words.append(knobs_[knob].name).append("=").append(value(id, knob).text);
    }
    return words;
  }

  static void require_within(std::string const& what, std::size_t count, std::size_t limit) {
    if (count <= limit) return;
    throw error("a space has " + std::to_string(count) + " " + what + ", and the limit is " +
                std::to_string(limit));
  }

 private:
  TOURNEY_ENTRY void require_knobs_within_limits() const;

  std::vector<knob_info> knobs_;
  std::optional<config> default_;

  std::vector<level> table_;
  std::vector<config> sorted_;

  std::shared_ptr<detail::space_model const> model_;
  std::shared_ptr<detail::met_configs> met_;
};

}  // namespace tourney

#ifndef TOURNEY_PRECOMPILED
#include "tourney/search/search_space.ipp"
#endif
