#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <iterator>
#include <limits>
#include <optional>

#include "tourney/family/shapes.hpp"
#include "tourney/family/tables.hpp"
#include "tourney/support/error.hpp"

namespace tourney {

/// One row of an exported table.
template <class Tag>
struct tuned_shape {
  typename family<Tag>::shape shape;
  std::size_t variant;  ///< Its position in the table's `variants`.
  typename family<Tag>::options options;
};

namespace detail {

/// The row of the nearest tuned shape whose config can run `size`. Failing that, the nearest whose
/// variant can with other options, and of those the fewest steps from its own.
template <class Table, class Tag = typename Table::tag>
tuned_shape<Tag> choose_config(typename family<Tag>::shape const& size) {
  using space = tables<Tag>;
  using options = typename family<Tag>::options;
  auto const wanted = std::bit_cast<shape_fields<Tag>>(size);
  auto const refuse = [&](char const* reason) {
    return error(pattern_of<Tag>.format(extents_of<Tag>(size), extents_of<Tag>({})) + reason);
  };
  if (*std::min_element(wanted.begin(), wanted.end()) < 1) {
    throw refuse(" has a dimension that is not positive");
  }

  std::optional<tuned_shape<Tag>> best;
  std::pair<double, int> least{std::numeric_limits<double>::infinity(), 0};
  auto const consider = [&](tuned_shape<Tag> const& row, options const& chosen) {
    if (!space::admits({size, Table::variants[row.variant], chosen})) return;
    auto const known = std::bit_cast<shape_fields<Tag>>(row.shape);
    double ratio = 1;  // Its logarithm is the L1 distance between the shapes' logarithms.
    for (std::size_t at = 0; at < known.size(); ++at) {
      ratio *= double(std::max(known[at], wanted[at])) / std::min(known[at], wanted[at]);
    }
    std::pair const distance{ratio, space::steps({{}, {}, chosen}, {{}, {}, row.options})};
    if (distance >= least) return;
    least = distance;
    best = tuned_shape<Tag>{row.shape, row.variant, chosen};
  };
  for (auto const& row : Table::shapes) consider(row, row.options);
  if (best) return *best;
  for (auto const& row : Table::shapes) {
    for (std::size_t at = 0; at < space::template combinations<options>; ++at) {
      consider(row, space::template combination<options>(at));
    }
  }
  if (!best) throw refuse(" cannot run on any exported variant; tune it, and export again");
  return *best;
}

}  // namespace detail
}  // namespace tourney
