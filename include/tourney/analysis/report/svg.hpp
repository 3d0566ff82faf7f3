#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <string>
#include <vector>

#include "tourney/analysis/report/markup.hpp"

namespace tourney::detail::reporting {

inline constexpr char const* ink = "#1b2430";
inline constexpr char const* muted = "#5a6573";
inline constexpr char const* faint = "#dfe3e8";
inline constexpr char const* blue = "#0072b2";
inline constexpr char const* vermilion = "#d55e00";

/// Narrow enough to be legible on a phone. A wide page shows two side by side.
inline constexpr double panel_width = 440;
inline constexpr double title_height = 30;

struct point {
  double x = 0;
  double y = 0;
};

struct text_style {
  char const* anchor = "start";
  char const* colour = ink;
  int size = 12;
  int weight = 400;
};

/// A generous guess: the reader's fonts are unknown.
inline double text_width(std::string_view text, int size = 12) {
  return 0.58 * size * static_cast<double>(length_of(text));
}

/// An SVG drawing with a title above it and footnotes below. It uses neither style sheets nor ids,
/// so it looks the same inside a page and alone.
class drawing {
 public:
  drawing(std::string title, double width, double height)
      : title_(std::move(title)), width_(width), height_(height) {
    text({0, 15}, title_, {.size = 14, .weight = 600});
  }

  void add(markup const& shape) { shapes_ += shape; }

  void text(point at, std::string_view words, text_style style = {}) {
    add(fill(R"(<text x="{}" y="{}" text-anchor="{}" fill="{}" font-size="{}" font-weight="{}">)"
             "{}</text>\n",
             at.x, at.y, style.anchor, style.colour, style.size, style.weight, words));
  }

  void line(point from, point to, char const* colour, double width = 1) {
    add(fill(R"(<path d="M{} {}L{} {}" stroke="{}" stroke-width="{}"/>)", from.x, from.y, to.x,
             to.y, colour, width));
  }

  void box(point at, point size, std::string_view colour) {
    add(fill(R"(<rect x="{}" y="{}" width="{}" height="{}" rx="2" fill="{}"/>)", at.x, at.y, size.x,
             size.y, colour));
  }

  /// Adds a line below all else.
  void footnote(std::string_view words) {
    text({0, (height_ += 16) - 4}, words, {.colour = muted, .size = 11});
  }

  [[nodiscard]] double width() const { return width_; }

  [[nodiscard]] markup finish() const {
    return fill(R"(<svg xmlns="http://www.w3.org/2000/svg" role="img" width="{0}" height="{1}" )"
                R"(viewBox="0 0 {0} {1}" font-family="Inter, Helvetica, Arial, sans-serif">)"
                "<title>{2}</title>\n"
                R"(<rect width="{0}" height="{1}" fill="#fff"/>{3}</svg>)"
                "\n",
                width_, height_, title_, shapes_);
  }

 private:
  std::string title_;
  double width_;
  double height_;
  markup shapes_;
};

/// Maps values to pixels.
struct scale {
  double low, high;
  double from, to;
  bool logarithmic = true;

  /// A logarithmic scale with some room around `values`, which are positive.
  static scale around(std::vector<double> const& values, double from, double to) {
    auto const [least, most] = std::minmax_element(values.begin(), values.end());
    double const room = std::max(1.005, std::pow(*most / *least, 0.07));
    return {*least / room, *most * room, from, to};
  }

  double operator()(double value) const {
    double const share =
        logarithmic ? std::log(value / low) / std::log(high / low) : (value - low) / (high - low);
    return from + share * (to - from);
  }

  /// Round values, at least `gap` pixels apart.
  [[nodiscard]] std::vector<double> ticks(double gap) const {
    std::vector<double> round;
    if (logarithmic && high / low > 5) {
      for (int power = static_cast<int>(std::floor(std::log10(low))); std::pow(10.0, power) <= high;
           ++power) {
        round.push_back(std::pow(10.0, power));
        if (high / low > 200) continue;
        for (double const digit : {2, 5}) round.push_back(digit * std::pow(10.0, power));
      }
    } else {
      double const least = (high - low) * gap / std::abs(to - from);
      double const unit = std::pow(10.0, std::floor(std::log10(least)));
      double const step = unit * (least <= 2 * unit ? 2 : least <= 5 * unit ? 5 : 10);
      for (auto count = std::lround(low / step); static_cast<double>(count) * step <= high;) {
        round.push_back(static_cast<double>(count++) * step);
      }
    }
    std::vector<double> kept;
    for (double const tick : round) {
      if (tick < low || tick > high) continue;
      bool const crowded =
          !kept.empty() && std::abs((*this)(tick) - (*this)(kept.back())) < gap / 2;
      if (!crowded) kept.push_back(tick);
    }
    return kept;
  }
};

/// Okabe and Ito's colours, which colour-blind readers can tell apart. Shapes differ too.
inline char const* arm_colour(std::size_t arm) {
  constexpr std::array colours{"#4d4d4d", blue,      vermilion, "#009e73",
                               "#cc79a7", "#e69f00", "#56b4e9"};
  return colours[arm % colours.size()];
}

inline markup arm_marker(point at, std::size_t arm) {
  constexpr std::array outlines{"m-5 0a5 5 0 1 0 10 0a5 5 0 1 0-10 0",
                                "m-4.5-4.5h9v9h-9z",
                                "m0-6l6 10h-12z",
                                "m0-6l6 6-6 6-6-6z",
                                "m0 6l6-10h-12z",
                                "m-2-6h4v4h4v4h-4v4h-4v-4h-4v-4h4z"};
  return fill(R"(<path d="M{} {}{}" fill="{}" stroke="#fff"/>)", at.x, at.y,
              outlines[arm % outlines.size()], arm_colour(arm));
}

}  // namespace tourney::detail::reporting
