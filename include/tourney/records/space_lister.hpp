#pragma once

// Slow to compile: include it from .ipp files only.

#include <map>
#include <string>
#include <vector>

#include "tourney/search/search_space.hpp"
#include "tourney/support/json.hpp"

namespace tourney::detail {

inline knob_value read_knob_value(json const& value, std::size_t position) {
  using kind = knob_value::kind;
  if (value.is_boolean()) return {kind::boolean, value.get<bool>() ? 1.0 : 0.0, to_text(value)};
  if (value.is_number()) return {kind::number, value.get<double>(), to_text(value)};
  return {kind::name, static_cast<double>(position),
          value.is_string() ? value.get<std::string>() : to_text(value)};
}

inline std::vector<std::string> keys_of(json const& object) {
  std::vector<std::string> names;
  for (auto const& item : object.items()) names.push_back(item.key());
  return names;
}

/// Makes a space of the configs that a file lists. A knob's values are those that occur, in
/// ascending order, and configs are numbered as they first occur.
class space_lister {
 public:
  explicit space_lister(std::vector<std::string> names)
      : names_(std::move(names)), seen_(names_.size()) {
    if (names_.empty()) throw error("it names no knobs");
    search_space::require_within("knobs", names_.size(), search_space::max_knobs);
  }

  [[nodiscard]] std::size_t knob_count() const { return names_.size(); }

  /// `values` has a key for each knob.
  config add(json const& values) {
    std::vector<level> row;
    for (std::size_t knob = 0; knob < names_.size(); ++knob) {
      auto& seen = seen_[knob];
      row.push_back(seen.try_emplace(values.at(names_[knob]), seen.size()).first->second);
      search_space::require_within("values of " + names_[knob], seen.size(),
                                   search_space::max_values);
    }
    return rows_.try_emplace(std::move(row), rows_.size()).first->second;
  }

  [[nodiscard]] search_space space() const {
    std::vector<knob_info> knobs;
    std::vector<level> table(rows_.size() * names_.size());
    for (std::size_t knob = 0; knob < names_.size(); ++knob) {
      std::vector<knob_value> values;
      std::vector<level> sorted(seen_[knob].size());
      for (auto const& [value, arrival] : seen_[knob]) {
        sorted[arrival] = static_cast<level>(values.size());
        values.push_back(read_knob_value(value, values.size()));
      }
      for (auto const& [row, id] : rows_) table[id * names_.size() + knob] = sorted[row[knob]];
      knobs.push_back({names_[knob], "", std::move(values), true});
    }
    return {std::move(knobs), std::move(table)};
  }

 private:
  std::vector<std::string> names_;
  std::vector<std::map<json, level>> seen_;  ///< Per knob, each value's order of arrival.
  std::map<std::vector<level>, config> rows_;
};

}  // namespace tourney::detail
