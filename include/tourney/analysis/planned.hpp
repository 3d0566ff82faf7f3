#pragma once

// The few contrasts that a study was made for, which need correcting only for one another.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tourney/analysis/contrasts.hpp"

namespace tourney::detail::analysis {

inline constexpr char const* planned_control = "planned contrasts";

/// Positions among a study's arms.
struct arm_pair {
  std::size_t numerator, denominator;
};

/// From "A/B", or "A / B" as the tables print it. An arm's name may hold a slash too.
inline std::optional<arm_pair> find_pair(std::string_view text,
                                         std::vector<std::string> const& arms) {
  auto const position = [&](std::string_view name) {
    name.remove_prefix(std::min(name.find_first_not_of(' '), name.size()));
    return index_of(arms, name.substr(0, name.find_last_not_of(' ') + 1));
  };
  for (auto slash = text.find('/'); slash != std::string_view::npos;
       slash = text.find('/', slash + 1)) {
    arm_pair const pair{position(text.substr(0, slash)), position(text.substr(slash + 1))};
    if (std::max(pair.numerator, pair.denominator) < arms.size()) return pair;
  }
  return std::nullopt;
}

inline std::vector<arm_pair> read_pairs(std::vector<std::string> const& texts,
                                        std::vector<std::string> const& arms) {
  std::vector<arm_pair> pairs;
  for (auto const& text : texts) {
    auto const pair = find_pair(text, arms);
    if (!pair || pair->numerator == pair->denominator) {
      throw error(fmt::format("a contrast is ARM/ARM, with two of {:.400}, and not \"{:.200}\"",
                              fmt::to_string(fmt::join(arms, ", ")), text));
    }
    auto const is_same = [&](arm_pair const& other) {
      return std::minmax(other.numerator, other.denominator) ==
             std::minmax(pair->numerator, pair->denominator);
    };
    if (std::any_of(pairs.begin(), pairs.end(), is_same))
      throw error(fmt::format("the arms of \"{:.200}\" are contrasted twice; keep one", text));
    pairs.push_back(*pair);
  }
  return pairs;
}

/// The same contrasts in one spelling, which is how a manifest holds them.
inline std::vector<std::string> spelled_pairs(std::vector<std::string> const& texts,
                                              std::vector<std::string> const& arms) {
  std::vector<std::string> spelled;
  for (auto const& pair : read_pairs(texts, arms))
    spelled.push_back(arms[pair.numerator] + "/" + arms[pair.denominator]);
  return spelled;
}

inline std::vector<contrast> planned_contrasts(run_grid const& grid,
                                               std::vector<std::string> const& texts,
                                               statistics const& method) {
  std::vector<contrast> planned;
  for (auto const& pair : read_pairs(texts, grid.arms()))
    planned.push_back(pair_up(grid, latency_measure(), pair.numerator, pair.denominator));
  test_together(grid, planned, method);
  return planned;
}

}  // namespace tourney::detail::analysis
