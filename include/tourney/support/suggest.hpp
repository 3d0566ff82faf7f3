#pragma once

#include <algorithm>
#include <numeric>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace tourney::detail {

inline std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), std::size_t{0});
  for (char const letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t at = 1; at < row.size(); ++at) {
      std::size_t const replaced = diagonal + (letter == b[at - 1] ? 0 : 1);
      diagonal = std::exchange(row[at], std::min({replaced, row[at] + 1, row[at - 1] + 1}));
    }
  }
  return row.back();
}

/// " Did you mean X?" if one of the known names is close to the typed one, or nothing.
inline std::string suggestion(std::string_view typed, std::vector<std::string> const& known) {
  auto const closest = std::min_element(known.begin(), known.end(), [&](auto& a, auto& b) {
    return edit_distance(typed, a) < edit_distance(typed, b);
  });
  if (closest == known.end() || edit_distance(typed, *closest) > 1 + closest->size() / 3) return "";
  return " Did you mean " + *closest + "?";
}

}  // namespace tourney::detail
