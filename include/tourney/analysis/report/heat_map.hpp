#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <string>
#include <vector>

#include "tourney/analysis/report/svg.hpp"

namespace tourney::detail::reporting {

inline constexpr std::size_t max_map_rows = 500;
inline constexpr std::size_t max_map_columns = 40;

struct ratio_map {
  std::vector<std::string> rows, columns;
  std::vector<number> ratios;  ///< Row by row.
};

/// Blue below 1 and orange above, full at a factor of 2. The root keeps a few percent visible, and
/// the tints stay light enough for dark text.
inline std::string tint(double ratio) {
  using colour = std::array<double, 3>;
  colour const full = ratio < 1 ? colour{74, 160, 219} : colour{235, 131, 52};
  double const strength = std::sqrt(std::min(1.0, std::abs(std::log2(ratio))));
  std::string hex = "#";
  for (double const part : full)
    hex += fmt::format("{:02x}", std::lround(248 + (part - 248) * strength));
  return hex;
}

/// A name in up to three short lines, broken after underscores.
inline std::vector<std::string> heading_lines(std::string_view name) {
  constexpr std::size_t length = 11;
  std::vector<std::string> lines{""};
  while (!name.empty()) {
    auto const piece = name.substr(0, std::min(name.find_first_of("_- "), name.size() - 1) + 1);
    bool const fits = lines.back().empty() || length_of(lines.back()) + length_of(piece) <= length;
    if (!fits && lines.size() < 3) lines.emplace_back();
    lines.back() += piece;
    name.remove_prefix(piece.size());
  }
  for (auto& line : lines) {
    if (length_of(line) > length) line = abridged(line, length - 2);  // An ellipsis is wide.
  }
  return lines;
}

/// Every cell shows its figure, so colour only guides the eye. Nothing if the map is blank, or too
/// large to read.
inline std::optional<drawing> heat_map(std::string title, ratio_map const& map,
                                       std::string (*show)(number)) {
  if (map.rows.size() > max_map_rows || map.columns.size() > max_map_columns ||
      analysis::known(map.ratios, std::identity()).empty()) {
    return std::nullopt;
  }
  constexpr std::size_t label_length = 44;
  constexpr double top = title_height + 42;
  double left = 0;
  for (auto const& row : map.rows) {
    left = std::max(left, text_width(abridged(row, label_length), 12) + 10);
  }
  auto const columns = static_cast<double>(map.columns.size());
  point const cell{std::max(70.0, (panel_width - left) / columns), 21};
  drawing figure(std::move(title), left + cell.x * columns,
                 top + cell.y * static_cast<double>(map.rows.size()) + 4);
  point at{left, top};
  for (auto const& column : map.columns) {
    auto const lines = heading_lines(column);
    double y = top - 7 - 12 * static_cast<double>(lines.size());
    for (auto const& line : lines)
      figure.text({at.x + cell.x / 2, y += 12}, line, {"middle", ink, 11});
    at.x += cell.x;
  }
  auto ratio = map.ratios.begin();
  for (auto const& row : map.rows) {
    figure.text({0, at.y + 14}, abridged(row, label_length), {.size = 11});
    at.x = left;
    for (auto const end = ratio + map.columns.size(); ratio != end; ++ratio, at.x += cell.x) {
      if (*ratio) figure.box({at.x + 1, at.y + 1}, {cell.x - 2, cell.y - 2}, tint(**ratio));
      figure.text({at.x + cell.x / 2, at.y + 14.5}, show(*ratio), {"middle", ink, 11});
    }
    at.y += cell.y;
  }
  return figure;
}

}  // namespace tourney::detail::reporting
