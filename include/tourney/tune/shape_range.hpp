#pragma once

// Slow to compile: include it from .ipp files only.

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <map>
#include <set>
#include <sstream>
#include <string>
#include <vector>

#include "tourney/support/random.hpp"
#include "tourney/tune/shape_list.hpp"

namespace tourney::detail {

inline constexpr std::size_t most_range_shapes = 1024;
/// Each becomes a row of the exported table, which a choice goes through.
inline constexpr std::size_t most_trace_shapes = 512;

struct wanted_shape {
  extents size{};
  double count = 1;
};

/// The values of one dimension: from `least`, `step` apart, up to `most`.
struct dimension_bounds {
  long long least = 0;
  long long most = 0;
  long long step = 1;
};

/// From "LEAST:MOST:STEP", "LEAST:MOST" or one number.
inline dimension_bounds parse_span(std::string const& name, std::string_view text,
                                   field_range field) {
  std::vector<long long> numbers;
  bool sound = true;
  for (std::size_t from = 0; sound && from <= text.size();) {
    std::size_t const to = std::min(text.find(':', from), text.size());
    auto const [end, failure] =
        std::from_chars(text.data() + from, text.data() + to, numbers.emplace_back());
    sound = failure == std::errc() && end == text.data() + to && numbers.size() <= 3;
    from = to + 1;
  }
  dimension_bounds const span{numbers[0], numbers[numbers.size() > 1 ? 1 : 0],
                              numbers.size() > 2 ? numbers[2] : 1};
  long long const most = std::min(field.most, 1LL << 52);  // Shapes are drawn as doubles.
  if (sound && field.least <= span.least && span.least <= span.most && span.most <= most &&
      span.step > 0)
    return span;
  throw error(fmt::format(
      "--range: {} must be N, LEAST:MOST or LEAST:MOST:STEP, in whole numbers from {} to {}", name,
      field.least, most));
}

/// From a text such as "rows=64:8192,cols=1024".
inline std::vector<dimension_bounds> parse_bounds(std::string const& text, any_family const& kind) {
  std::vector<std::string> names;
  names.reserve(kind.pattern.dimensions());
  for (std::size_t at = 0; at < kind.pattern.dimensions(); ++at)
    names.emplace_back(kind.pattern.name(at));
  std::map<std::string, std::string> given;
  std::istringstream parts(text);
  for (std::string part; std::getline(parts, part, ',');) {
    std::erase(part, ' ');
    std::string const name = part.substr(0, part.find('='));
    if (std::count(names.begin(), names.end(), name) == 0) {
      throw error(fmt::format("--range: {} has no dimension \"{}\".{} It has {}.", kind.name, name,
                              suggestion(name, names), fmt::join(names, ", ")));
    }
    if (!given.emplace(name, part.substr(std::min(part.size(), name.size() + 1))).second)
      throw error(fmt::format("--range names {} twice", name));
  }
  std::vector<dimension_bounds> bounds;
  for (std::size_t at = 0; at < names.size(); ++at) {
    if (given.contains(names[at])) {
      bounds.push_back(parse_span(names[at], given[names[at]], kind.pattern.range(at)));
    } else if (kind.pattern.is_optional(at)) {
      bounds.push_back({kind.default_extents[at], kind.default_extents[at]});
    } else {
      throw error(fmt::format("--range needs bounds for {0}, as in {0}=64:4096", names[at]));
    }
  }
  return bounds;
}

/// Even in the logarithm. As in real use, most sizes are round: a quarter each are powers of two,
/// multiples of 64, multiples of 8, and anything.
inline long long draw_extent(dimension_bounds span, bool is_size, random_stream& random) {
  long long const steps = (span.most - span.least) / span.step;
  if (!is_size) return span.least + span.step * static_cast<long long>(random.below(steps + 1));
  auto const least = double(span.least);
  double const any = least * std::pow(double(span.most) / least, random.uniform());
  std::array const rounded{std::exp2(std::round(std::log2(any))), 64 * std::round(any / 64),
                           8 * std::round(any / 8), any};
  double size = rounded[random.below(rounded.size())];
  if (size < least || size > double(span.most)) size = any;
  return span.least + span.step * std::min(steps, std::llround((size - least) / double(span.step)));
}

/// Different shapes, in an order that depends on the bounds alone. There are more than a range
/// measures, since the rules may refuse many.
inline std::vector<wanted_shape> draw_shapes(std::vector<dimension_bounds> const& bounds,
                                             id_pattern const& pattern) {
  random_stream random(0);
  std::vector<wanted_shape> shapes;
  std::set<extents> seen;
  for (std::size_t draw = 0; draw < 8 * most_range_shapes; ++draw) {
    extents size{};
    for (std::size_t at = 0; at < bounds.size(); ++at)
      size[at] = draw_extent(bounds[at], pattern.range(at).is_size(), random);
    if (seen.insert(size).second) shapes.push_back({size});
  }
  return shapes;
}

/// The most frequent first. Rows of one shape add up, and without a `count` each is one call.
inline std::vector<wanted_shape> read_trace(fs::path const& path, any_family const& kind) {
  auto const table = read_shape_table(path, kind);
  bool is_dimension = false;
  for (std::size_t at = 0; at < kind.pattern.dimensions(); ++at)
    is_dimension = is_dimension || folded_name(kind.pattern.name(at)) == "count";
  auto const column = table.column(is_dimension ? "calls" : "count");
  std::map<extents, double> counts;
  for (std::size_t row = 0; row < table.rows(); ++row) {
    auto const count = column ? whole_number(table, row, *column) : 1;
    if (!count || *count < 0) table.refuse(row, *column, "and it must be a whole number from 0");
    if (*count > 0) counts[read_shape(table, row, kind)] += double(*count);
  }
  if (counts.empty()) throw error(path.string() + " counts no call");
  std::vector<wanted_shape> shapes;
  shapes.reserve(counts.size());
  for (auto const& [size, count] : counts) shapes.push_back({size, count});
  random_stream(0).shuffle(shapes);  // Ties must not favour small shapes.
  std::stable_sort(shapes.begin(), shapes.end(),
                   [](auto& a, auto& b) { return a.count > b.count; });
  return shapes;
}

/// In doublings. A size that is ragged in only one of the two counts as two more, and another
/// boolean or enum as four.
inline double shape_gap(id_pattern const& pattern, extents const& a, extents const& b) {
  double gap = 0;
  for (std::size_t at = 0; at < pattern.dimensions(); ++at) {
    if (!pattern.range(at).is_size()) {
      gap += a[at] == b[at] ? 0 : 4;
    } else {
      gap += std::abs(std::log2(double(a[at]) / double(b[at])));
      gap += (a[at] % 8 == 0) == (b[at] % 8 == 0) ? 0 : 2;
    }
  }
  return gap;
}

/// Positions in `shapes`, each the one that brings them all nearest to one that was chosen. So
/// however few are searched, they stand for the rest. Far shapes weigh most, since the edges of a
/// range often need configs of their own.
inline std::vector<std::size_t> representatives(std::vector<wanted_shape> const& shapes,
                                                id_pattern const& pattern, std::size_t most) {
  std::vector<std::vector<double>> gaps;
  for (auto const& one : shapes) {
    auto& row = gaps.emplace_back();
    for (auto const& other : shapes)
      row.push_back(std::pow(shape_gap(pattern, one.size, other.size), 4));
  }
  std::vector<std::size_t> chosen;
  std::vector<double> nearest(shapes.size(), HUGE_VAL);
  while (chosen.size() < std::min(most, shapes.size())) {
    std::pair<double, std::size_t> best{HUGE_VAL, 0};
    for (std::size_t at = 0; at < shapes.size(); ++at) {
      double total = 0;
      for (std::size_t other = 0; other < shapes.size(); ++other)
        total += shapes[other].count * std::min(nearest[other], gaps[at][other]);
      if (nearest[at] > 0) best = std::min(best, std::pair(total, at));
    }
    chosen.push_back(best.second);
    for (std::size_t at = 0; at < shapes.size(); ++at)
      nearest[at] = std::min(nearest[at], gaps[best.second][at]);
  }
  return chosen;
}

}  // namespace tourney::detail
