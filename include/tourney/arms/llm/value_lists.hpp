#pragma once

// Slow to compile: include it from .ipp files only.

#include <fmt/ranges.h>

#include <cmath>
#include <string>
#include <vector>

#include "tourney/search/json.hpp"

namespace tourney::detail::prompting {

/// A knob's values, as a prompt shows them.
struct value_list {
  json values = json::array();
  bool summarised = false;

  /// Evenly spaced numbers become "32 to 4096 in steps of 32". What is then still too long is cut
  /// to a sample.
  [[nodiscard]] std::string text() const {
    constexpr std::size_t most_pieces = 64;
    if (!summarised) return to_text(values);
    std::vector<std::string> pieces;
    for (std::size_t first = 0; first < values.size();) {
      std::size_t const count = run_from(first);
      pieces.push_back(to_text(values[first]));
      if (count > 1) {
        pieces.back() += fmt::format(" to {} in steps of {}", to_text(values[first + count - 1]),
                                     step_at(first));
      }
      first += count;
    }
    if (pieces.size() <= most_pieces) return fmt::format("[{}]", fmt::join(pieces, ", "));
    json sample = json::array();
    for (std::size_t at = 0; at < most_pieces; ++at) {
      sample.push_back(values[at * (values.size() - 1) / (most_pieces - 1)]);
    }
    return fmt::format("{} (a sample of its {} values)", to_text(sample), values.size());
  }

 private:
  /// To the next value. Not a number, and so equal to no other step, unless both are numbers.
  [[nodiscard]] double step_at(std::size_t at) const {
    bool const numbers =
        at + 1 < values.size() && values[at].is_number() && values[at + 1].is_number();
    return numbers ? values[at + 1].get<double>() - values[at].get<double>() : std::nan("");
  }

  [[nodiscard]] std::size_t run_from(std::size_t first) const {
    constexpr std::size_t shortest = 5;
    std::size_t count = 1;
    while (step_at(first + count - 1) == step_at(first)) ++count;
    return count < shortest ? 1 : count;
  }
};

/// For each knob of a listed space, the values that some valid config has: the others would only
/// waste attempts. An unlisted space cannot tell, and shows all.
inline std::vector<value_list> usable_values(search_space const& space) {
  std::size_t const longest = space.listed() ? 1000 : 32;
  std::vector<value_list> lists(space.knobs().size());
  for (std::size_t knob = 0; knob < lists.size(); ++knob) {
    auto const& declared = space.knobs()[knob].values;
    std::vector<bool> used(declared.size(), !space.listed());
    for (config id = 0; space.listed() && id < space.size(); ++id)
      used[space.levels(id)[knob]] = true;
    for (std::size_t at = 0; at < declared.size(); ++at) {
      if (used[at]) lists[knob].values.push_back(value_json(declared[at]));
    }
    lists[knob].summarised = lists[knob].values.size() > longest;
  }
  return lists;
}

}  // namespace tourney::detail::prompting
