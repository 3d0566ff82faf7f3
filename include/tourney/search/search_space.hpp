#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "tourney/support/error.hpp"

namespace tourney {

/// A valid config, as its position in a search space.
using config = std::uint32_t;

/// A knob's value, as its position among the knob's values.
using level = std::uint16_t;

struct knob_value {
  enum class kind { number, boolean, name };
  kind is = kind::number;
  double number = 0;  ///< A boolean is 0 or 1; a name is its position.
  std::string text;   ///< As people write it: 128, true, row_major.
};

struct knob_info {
  std::string name;
  std::string text;  ///< What it does; empty in other tuners' files.
  std::vector<knob_value> values;
  bool compiled = false;  ///< A template argument, as opposed to a launch option.
};

/// The valid configs of one workload, as a table of levels. This is all that an arm knows of a
/// kernel, so the same arm runs on a GPU and on a recorded file.
class search_space {
 public:
  static constexpr std::size_t max_knobs = 64;
  static constexpr std::size_t max_values = 4096;
  static constexpr std::size_t max_configs = 4'000'000;

  search_space() = default;

  /// `table` has one row of levels for each config. If the `preferred` levels are not a row, the
  /// default is the row nearest to them; if they are empty, there is no default.
  search_space(std::vector<knob_info> knobs, std::vector<level> table,
               std::span<level const> preferred = {})
      : knobs_(std::move(knobs)), table_(std::move(table)) {
    require_within("knobs", knobs_.size(), max_knobs);
    for (auto const& knob : knobs_) {
      require_within("values of " + knob.name, knob.values.size(), max_values);
    }
    std::size_t const rows = knobs_.empty() ? 0 : table_.size() / knobs_.size();
    require_within("configs", rows, max_configs);
    sorted_.resize(rows);
    std::iota(sorted_.begin(), sorted_.end(), config{0});
    std::sort(sorted_.begin(), sorted_.end(),
              [&](config a, config b) { return precedes(levels(a), levels(b)); });
    if (!preferred.empty() && rows > 0) default_ = nearest(preferred);
  }

  [[nodiscard]] std::size_t size() const { return sorted_.size(); }
  [[nodiscard]] std::vector<knob_info> const& knobs() const { return knobs_; }

  /// The kernel author's choice. Other tuners' files name none.
  [[nodiscard]] std::optional<config> default_config() const { return default_; }

  [[nodiscard]] std::span<level const> levels(config id) const {
    return {table_.data() + id * knobs_.size(), knobs_.size()};
  }

  [[nodiscard]] knob_value const& value(config id, std::size_t knob) const {
    return knobs_[knob].values[levels(id)[knob]];
  }

  /// The config with these levels, if it is valid.
  [[nodiscard]] std::optional<config> find(std::span<level const> wanted) const {
    auto const at = std::partition_point(sorted_.begin(), sorted_.end(),
                                         [&](config id) { return precedes(levels(id), wanted); });
    if (at == sorted_.end() || precedes(wanted, levels(*at))) return std::nullopt;
    return *at;
  }

  /// The valid config the fewest steps from these levels. The space must not be empty.
  [[nodiscard]] config nearest(std::span<level const> wanted) const {
    if (auto const exact = find(wanted)) return *exact;
    return *std::min_element(sorted_.begin(), sorted_.end(), [&](config a, config b) {
      return steps(a, wanted) < steps(b, wanted);
    });
  }

  /// How many steps from one value to the next lie between a config and these levels.
  [[nodiscard]] int steps(config id, std::span<level const> wanted) const {
    return std::transform_reduce(wanted.begin(), wanted.end(), levels(id).begin(), 0, std::plus{},
                                 [](int a, int b) { return std::abs(a - b); });
  }

  /// The levels of the compiled knobs alone. Configs that share them share a kernel.
  [[nodiscard]] std::vector<level> variant_of(config id) const {
    std::vector<level> compiled;
    for (std::size_t knob = 0; knob < knobs_.size(); ++knob) {
      if (knobs_[knob].compiled) compiled.push_back(levels(id)[knob]);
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
  static bool precedes(std::span<level const> a, std::span<level const> b) {
    return std::lexicographical_compare(a.begin(), a.end(), b.begin(), b.end());
  }

  std::vector<knob_info> knobs_;
  std::vector<level> table_;
  std::vector<config> sorted_;
  std::optional<config> default_;
};

}  // namespace tourney
