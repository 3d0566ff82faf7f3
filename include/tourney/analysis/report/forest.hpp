#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tourney/analysis/report/svg.hpp"

namespace tourney::detail::reporting {

struct forest_row {
  std::string label;
  stats::effect main;
  stats::effect second{};  ///< Drawn in grey, below.
  bool llm_wait_missing = false;
};

inline void draw_effect(drawing& figure, scale const& x, double y, stats::effect const& found,
                        char const* colour, double radius) {
  if (!found.ratio) return;
  if (found.low) figure.line({x(*found.low), y}, {x(*found.high), y}, colour, radius / 1.6);
  figure.add(fill(R"(<circle cx="{}" cy="{}" r="{}" fill="{}" stroke="{}" stroke-width="1.5"/>)",
                  x(*found.ratio), y, radius, found.clear() ? colour : "#fff", colour));
}

/// Ratios with their intervals. Labels stand above their bars, which leaves those the full width.
/// Nothing if no row has a ratio.
inline std::optional<drawing> forest_plot(std::string title, std::vector<forest_row> rows,
                                          std::string_view legend) {
  std::erase_if(rows, [](forest_row const& row) { return !row.main.ratio; });
  if (rows.empty()) return std::nullopt;
  std::vector<double> values{1};
  for (auto& row : rows) {
    // A readiness without the LLM's wait is shown, but is no finding.
    if (row.llm_wait_missing) row.main.corrected_p = row.second.corrected_p = std::nullopt;
    for (auto const& found : {row.main, row.second}) {
      for (number const value : {found.ratio, found.low, found.high}) {
        values.push_back(value.value_or(1));
      }
    }
  }
  constexpr double row_height = 48;
  constexpr double band = 24;
  auto const x = scale::around(values, 12, panel_width - 12);
  auto const ticks = x.ticks(50);
  double const bottom = title_height + row_height * static_cast<double>(rows.size());
  drawing figure(std::move(title), panel_width, bottom + 20);
  double top = title_height;
  for (auto const& row : rows) {
    auto value = marked(ratio_text(row.main.ratio), row.llm_wait_missing);
    if (row.main.low) value += " (" + interval_text(row.main) + ")";
    figure.text({0, top + 13}, row.label);
    figure.text({panel_width, top + 13}, value,
                {"end", row.main.clear() ? ink : muted, 12, row.main.clear() ? 600 : 400});
    double const y = top + 19;
    figure.box({0, y}, {panel_width, band}, "#f4f6f8");
    for (double const tick : ticks) figure.line({x(tick), y}, {x(tick), y + band}, faint);
    figure.line({x(1), y}, {x(1), y + band}, ink);
    draw_effect(figure, x, y + 17.5, row.second, "#7d8794", 2.6);
    draw_effect(figure, x, y + (row.second.ratio ? 8 : 12), row.main, blue, 3.8);
    top += row_height;
  }
  for (double const tick : ticks) {
    figure.text({x(tick), bottom + 9}, fmt::format("{:g}", tick), {"middle", muted, 11});
  }
  figure.footnote(legend);
  if (std::any_of(rows.begin(), rows.end(), [](auto const& row) { return row.llm_wait_missing; })) {
    figure.footnote(wait_footnote);
  }
  return figure;
}

}  // namespace tourney::detail::reporting
