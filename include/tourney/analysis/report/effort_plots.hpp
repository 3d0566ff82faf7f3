#pragma once

// Regret, upwards, against effort.

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "tourney/analysis/report/svg.hpp"

namespace tourney::detail::reporting {

inline constexpr double plot_left = 46;
inline constexpr double plot_right = panel_width - 14;
inline constexpr double plot_top = title_height + 4;
inline constexpr double plot_bottom = 290;
inline constexpr double plot_height = plot_bottom + 44;  ///< With the axis's labels.

inline void draw_axes(drawing& figure, scale const& x, scale const& y, std::string_view x_name) {
  for (double const tick : y.ticks(36)) {
    figure.line({plot_left, y(tick)}, {plot_right, y(tick)}, faint);
    figure.text({plot_left - 6, y(tick) + 4},
                fmt::format("{:g}%", std::round(1e4 * (tick - 1)) / 100 + 0.0), {"end", muted, 11});
  }
  figure.line({plot_left, plot_bottom}, {plot_right, plot_bottom}, muted);
  for (double const tick : x.ticks(56)) {
    figure.line({x(tick), plot_bottom}, {x(tick), plot_bottom + 4}, muted);
    figure.text({x(tick), plot_bottom + 17}, fmt::format("{:g}", tick), {"middle", muted, 11});
  }
  figure.text({(plot_left + plot_right) / 2, plot_bottom + 34}, x_name, {"middle", muted});
}

/// Finds room for labels beside their points.
class label_layout {
 public:
  void reserve(point centre, double width) { taken_.push_back({centre, width}); }

  /// The centre of the nearest free place, or of the last one tried.
  point place(point near, double width) {
    point centre;
    for (double const rise : {0, -15, 15, -30, 30, -45, 45}) {
      for (double const side : {1, -1}) {
        centre = {near.x + side * (width / 2 + (rise == 0 ? 12 : 24)), near.y + rise};
        if (!is_free(centre, width)) continue;
        reserve(centre, width);
        return centre;
      }
    }
    return {std::clamp(centre.x, width / 2, panel_width - width / 2), centre.y};
  }

 private:
  [[nodiscard]] bool is_free(point centre, double width) const {
    bool const inside = centre.x - width / 2 > plot_left && centre.x + width / 2 < panel_width &&
                        centre.y > plot_top && centre.y < plot_bottom - 7;
    return inside && std::none_of(taken_.begin(), taken_.end(), [&](auto const& other) {
             return std::abs(other.first.x - centre.x) < (other.second + width) / 2 &&
                    std::abs(other.first.y - centre.y) < 13;
           });
  }

  std::vector<std::pair<point, double>> taken_;
};

/// Each arm's regret against its readiness, and a line through those that no other beats on both.
inline std::optional<drawing> frontier_plot(findings const& found) {
  std::vector<std::size_t> shown;
  std::vector<double> seconds;
  std::vector<double> ratios{1};
  for (std::size_t arm = 0; arm < found.arms.size(); ++arm) {
    if (!found.arms[arm].readiness_seconds) continue;
    shown.push_back(arm);
    seconds.push_back(*found.arms[arm].readiness_seconds);
    ratios.push_back(*found.regret(found.arms[arm]));
  }
  if (shown.size() < 2) return std::nullopt;
  auto const x = scale::around(seconds, plot_left, plot_right);
  auto const y = scale::around(ratios, plot_bottom, plot_top);
  auto const place = [&](std::size_t arm) {
    return point{x(*found.arms[arm].readiness_seconds), y(*found.regret(found.arms[arm]))};
  };
  std::stable_sort(shown.begin(), shown.end(), [&](auto a, auto b) {
    return std::pair(place(a).x, -place(a).y) < std::pair(place(b).x, -place(b).y);
  });

  drawing figure("Regret against readiness", panel_width, plot_height);
  draw_axes(figure, x, y, "readiness, seconds (log scale)");
  label_layout labels;
  markup frontier;
  double lowest = 0;
  for (auto const arm : shown) {
    point const at = place(arm);
    labels.reserve(at, 12);
    if (at.y <= lowest) continue;
    lowest = at.y;
    frontier += fill("{},{} ", at.x, at.y);
    figure.add(fill(R"(<circle cx="{}" cy="{}" r="9" fill="{}"/>)", at.x, at.y, faint));
  }
  figure.add(fill(R"(<polyline points="{}" fill="none" stroke="#9aa3ae" stroke-dasharray="4 3"/>)",
                  frontier));
  for (auto const arm : shown) {
    auto const name = marked(abridged(found.arms[arm].arm, 24), found.arms[arm].llm_wait_missing);
    point const at = place(arm);
    point const label = labels.place(at, text_width(name));
    double const side = label.x > at.x ? 1 : -1;
    point const edge{label.x - side * text_width(name) / 2, label.y};
    if (label.y != at.y) figure.line(at, {edge.x - 2 * side, edge.y}, arm_colour(arm));
    figure.add(arm_marker(at, arm));
    figure.text({edge.x, edge.y + 4}, name, {side > 0 ? "start" : "end"});
  }
  figure.footnote("Ringed and joined: the frontier, the arms that no other beats on both.");
  if (lacks_llm_wait(found)) figure.footnote(wait_footnote);
  return figure;
}

inline std::optional<drawing> progress_plot(findings const& found, analysis::effort spent) {
  bool const timed = spent == analysis::effort::seconds;
  auto const& curves = found.curves[timed ? 1 : 0];
  std::vector<double> efforts;
  std::vector<double> ratios{1};
  for (auto const& curve : curves) {
    if (curve.empty()) continue;
    // The first attempts are often several times slower, and would flatten all that follows.
    for (auto const& step : {curve[curve.size() / 10], curve.back()}) {
      efforts.push_back(step.spent);
      ratios.push_back(step.ratio);
    }
  }
  if (efforts.empty()) return std::nullopt;
  auto x = scale::around(efforts, plot_left, plot_right);
  if (!timed) x = {0, *std::max_element(efforts.begin(), efforts.end()), x.from, x.to, false};
  auto const y = scale::around(ratios, plot_bottom, plot_top);

  std::size_t const legend_rows = (curves.size() + 1) / 2;
  drawing figure(timed ? "Regret so far, by time" : "Regret so far, by attempts", panel_width,
                 plot_height + 18 * static_cast<double>(legend_rows) + 4);
  draw_axes(figure, x, y, timed ? "seconds (log scale)" : "attempts");
  for (std::size_t arm = 0; arm < curves.size(); ++arm) {
    markup points;
    for (auto const& step : curves[arm]) points += fill("{},{} ", x(step.spent), y(step.ratio));
    markup band;
    for (auto const& step : curves[arm]) {
      if (!step.low) continue;
      band = fill("{},{} ", x(step.spent), y(*step.high)) + band +
             fill("{},{} ", x(step.spent), y(*step.low));
    }
    // An inner viewport clips the line to the plot.
    figure.add(fill(R"(<svg x="{0}" y="{1}" width="{2}" height="{3}" viewBox="{0} {1} {2} {3}">)"
                    R"(<polygon points="{6}" fill="{5}" fill-opacity="0.1"/>)"
                    R"(<polyline points="{4}" fill="none" stroke="{5}" stroke-width="2" )"
                    R"(stroke-linejoin="round"/></svg>)",
                    plot_left, plot_top, plot_right - plot_left, plot_bottom - plot_top, points,
                    arm_colour(arm), band));
    // Markers stand at each line's end, and along it at a place that differs between arms.
    for (std::size_t at = 0; at < curves[arm].size(); ++at) {
      point const here{x(curves[arm][at].spent), y(curves[arm][at].ratio)};
      bool const due = at + 1 == curves[arm].size() || at % 28 == (12 + 4 * arm) % 28;
      if (due && here.x > plot_left && here.y > plot_top) figure.add(arm_marker(here, arm));
    }
    std::size_t const row = arm / 2;
    point const key{arm % 2 == 0 ? plot_left : 250,
                    plot_height + 18 * static_cast<double>(row) + 8};
    figure.line({key.x - 4, key.y}, {key.x + 20, key.y}, arm_colour(arm), 2);
    figure.add(arm_marker({key.x + 8, key.y}, arm));
    figure.text({key.x + 26, key.y + 4}, marked(abridged(found.arms[arm].arm, 22),
                                                timed && found.arms[arm].llm_wait_missing));
  }
  figure.footnote("Bands: 1.96 standard errors over the workloads, at each point.");
  if (timed && lacks_llm_wait(found)) figure.footnote(wait_footnote);
  return figure;
}

}  // namespace tourney::detail::reporting
