#pragma once

#include <algorithm>
#include <array>
#include <iterator>
#include <limits>
#include <optional>
#include <string>
#include <utility>

#include "tourney/family/shape_terms.hpp"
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

/// A config that an exported table may give to a shape that was not tuned.
template <class Tag>
struct general_config {
  std::size_t variant;
  typename family<Tag>::options options;
};

/// How an exported table writes a shape that holds an enum.
template <class Tag>
constexpr typename family<Tag>::shape shape_from(detail::extents const& numbers) {
  return detail::shape_of<Tag>(numbers);
}

namespace detail {

template <class Tag>
std::string id_of(typename family<Tag>::shape const& size) {
  return pattern_of<Tag>.format(extents_of<Tag>(size), extents_of<Tag>({}));
}

/// The least of a shape's sizes, which are all its fields but booleans and enums.
template <class Tag>
long long least_size(typename family<Tag>::shape const& size) {
  auto const values = extents_of<Tag>(size);
  long long least = 1;
  for (std::size_t at = 0; at < pattern_of<Tag>.dimensions(); ++at) {
    if (pattern_of<Tag>.range(at).is_size()) least = std::min(least, values[at]);
  }
  return least;
}

/// Whether there is nothing to launch.
template <class Tag>
bool is_empty_shape(typename family<Tag>::shape const& size) {
  if (least_size<Tag>(size) != 0) return false;
  if constexpr (requires { family<Tag>::is_empty(size); }) {
    return family<Tag>::is_empty(size);
  } else {
    return true;
  }
}

/// Its logarithm is the L1 distance between the logarithms of the shapes' sizes. Another boolean or
/// enum is further than any size.
template <class Tag>
double shape_ratio(extents const& a, extents const& b) {
  constexpr double other_kind = 1e12;
  double ratio = 1;
  for (std::size_t at = 0; at < pattern_of<Tag>.dimensions(); ++at) {
    if (a[at] == b[at]) continue;
    ratio *= pattern_of<Tag>.range(at).is_size()
                 ? double(std::max(a[at], b[at])) / double(std::min(a[at], b[at]))
                 : other_kind;
  }
  return ratio;
}

/// Visits all combinations of options or, where they are millions, those that differ in one knob
/// from `tuned` or from the default ones.
template <class Tag, class Options, class Visit>
void for_each_alternative([[maybe_unused]] Options const& tuned, Visit const& visit) {
  constexpr std::size_t all = tables<Tag>::template combinations<Options>;
  if constexpr (all <= 4'000'000) {
    for (std::size_t at = 0; at < all; ++at) visit(tables<Tag>::template combination<Options>(at));
  } else {
    tables<Tag>::for_each_part([&]<class Part>(Part, char const*) {
      if constexpr (Part::template choices<Options> != 1) {
        for (Options other : {tuned, Options{}}) {
          for (std::size_t at = 0; at < Part::count; ++at) {
            other.*Part::field = Part::at(at);
            visit(other);
          }
        }
      }
    });
  }
}

/// Whether one's winner is likely to suit the other: they differ in no boolean or enum, in no size
/// by more than half, and in no size's being a multiple of 8.
template <class Tag>
bool are_alike(extents const& a, extents const& b) {
  for (std::size_t at = 0; at < pattern_of<Tag>.dimensions(); ++at) {
    auto const [less, more] = std::minmax(a[at], b[at]);
    if (less == more) continue;
    if (more - less > less / 2 || (less % 8 == 0) != (more % 8 == 0)) return false;
    if (!pattern_of<Tag>.range(at).is_size()) return false;
  }
  return true;
}

/// The position of the table's general config with the least estimate, among those that `suits`.
/// There is none for a shape beyond the estimates' reach.
template <class Table, class Suits, std::size_t... Dimension>
std::optional<std::size_t> least_estimated(extents const& values, Suits const& suits,
                                           std::index_sequence<Dimension...> /*all*/) {
  if (((values[Dimension] < Table::reach[Dimension][0] ||
        values[Dimension] > Table::reach[Dimension][1]) ||
       ...)) {
    return std::nullopt;
  }
  auto estimates = Table::estimates(static_cast<double>(values[Dimension])...);
  for (std::size_t left = estimates.size(); left > 0; --left) {
    auto const least = std::min_element(estimates.begin(), estimates.end());
    auto const at = static_cast<std::size_t>(least - estimates.begin());
    if (suits(Table::general[at])) return at;
    *least = std::numeric_limits<double>::infinity();
  }
  return std::nullopt;
}

/// The first that `suits` of: the shape's own winner; the general configs, by their estimates; the
/// winners of shapes that are alike, nearest first; the general configs, in their order.
template <class Table, class Suits, class Tag = typename Table::tag>
std::optional<tuned_shape<Tag>> choose_by_evidence(typename family<Tag>::shape const& size,
                                                   Suits const& suits) {
  constexpr std::size_t dimensions = pattern_of<Tag>.dimensions();
  extents const values = extents_of<Tag>(size);
  for (auto const& row : Table::shapes) {
    bool same = true;
    for_each_field(row.shape, [&](auto field, std::size_t at) {
      same = same && static_cast<long long>(field) == values[at];
    });
    if (same && suits(row)) return row;
  }
  auto const as_row = [&](general_config<Tag> const& one) {
    return tuned_shape<Tag>{size, one.variant, one.options};
  };
  auto const general_suits = [&](general_config<Tag> const& one) { return suits(as_row(one)); };
  if constexpr (requires { Table::reach; }) {
    auto const at =
        least_estimated<Table>(values, general_suits, std::make_index_sequence<dimensions>{});
    if (at) return as_row(Table::general[*at]);
  }
  std::optional<tuned_shape<Tag>> nearest;
  double least = std::numeric_limits<double>::infinity();
  for (auto const& row : Table::shapes) {
    extents const other = extents_of<Tag>(row.shape);
    if (!are_alike<Tag>(other, values)) continue;
    if (double const ratio = shape_ratio<Tag>(other, values); ratio < least && suits(row)) {
      least = ratio;
      nearest = row;
    }
  }
  if (nearest) return nearest;
  for (auto const& one : Table::general) {
    if (general_suits(one)) return as_row(one);
  }
  return std::nullopt;
}

/// Of the configs that the rules admit and that `objection(row)` has none to: the choice by
/// evidence, if the table has general configs; failing that, the winner of the nearest tuned shape;
/// failing that, the default; failing that, the nearest winner's variant with the fewest steps from
/// its options.
template <class Table, class Objection, class Tag = typename Table::tag>
tuned_shape<Tag> choose_config(typename family<Tag>::shape const& size,
                               Objection const& objection) {
  using space = tables<Tag>;
  using options = typename family<Tag>::options;
  if (least_size<Tag>(size) < 1)
    throw error(id_of<Tag>(size) + " has a dimension that is not positive");

  std::optional<tuned_shape<Tag>> best;
  std::pair<double, int> least{std::numeric_limits<double>::infinity(), 0};
  std::string first_objection;
  auto const passes = [&](tuned_shape<Tag> const& candidate) {
    std::string reason = objection(candidate);
    bool const none = reason.empty();
    if (!none && first_objection.empty()) first_objection = std::move(reason);
    return none;
  };
  if constexpr (requires { Table::general; }) {
    best = choose_by_evidence<Table>(size, [&](tuned_shape<Tag> const& row) {
      return space::admits({size, Table::variants[row.variant], row.options}) && passes(row);
    });
    if (best) return *best;
  }
  auto const consider = [&](tuned_shape<Tag> const& row, options const& chosen) {
    if (!space::admits({size, Table::variants[row.variant], chosen})) return;
    std::pair const distance{shape_ratio<Tag>(extents_of<Tag>(row.shape), extents_of<Tag>(size)),
                             space::steps({{}, {}, chosen}, {{}, {}, row.options})};
    if (distance >= least) return;
    tuned_shape<Tag> const candidate{row.shape, row.variant, chosen};
    if (!passes(candidate)) return;
    least = distance;
    best = candidate;
  };
  for (auto const& row : Table::shapes) consider(row, row.options);
  if constexpr (requires { Table::default_variant; }) {
    if (!best) consider({size, Table::default_variant, {}}, {});
  }
  if (best) return *best;
  for (auto const& row : Table::shapes) {
    for_each_alternative<Tag>(row.options, [&](options const& other) { consider(row, other); });
  }
  if (best) return *best;
  throw error(id_of<Tag>(size) + " cannot run on any exported variant" +
              (first_objection.empty() ? "; tune it, and export again" : ": " + first_objection));
}

}  // namespace detail

}  // namespace tourney
