#pragma once

#include <array>
#include <cstddef>
#include <utility>

#include "tourney/family/tables.hpp"

namespace tourney::detail {

/// What can be compiled ahead: so many variants, among so many combinations of their values.
inline constexpr std::size_t most_variants_ahead = 4096;
inline constexpr std::size_t most_combinations_ahead = 65'536;

template <class Variant, std::size_t Room>
struct variant_list {
  std::array<Variant, Room> items{};
  std::size_t count = 0;
};

// Each stretch is a constant expression of its own, which keeps a large space within the compilers'
// limits on one evaluation.
inline constexpr std::size_t stretch_length = 512;

template <class Tag>
constexpr auto admitted_in_stretch(std::size_t stretch) {
  using variant = typename family<Tag>::variant;
  constexpr std::size_t all = tables<Tag>::template combinations<variant>;
  variant_list<variant, (all < stretch_length ? all : stretch_length)> list;
  for (auto at = stretch * stretch_length; at < all && at / stretch_length == stretch; ++at) {
    auto const candidate = tables<Tag>::template combination<variant>(at);
    if (tables<Tag>::admits_variant(candidate)) list.items[list.count++] = candidate;
  }
  return list;
}

template <class Tag, std::size_t Stretch>
inline constexpr auto stretch_of = admitted_in_stretch<Tag>(Stretch);

template <class Tag, std::size_t... Stretch>
constexpr auto join_stretches(std::index_sequence<Stretch...> /*all*/) {
  constexpr std::size_t count = (stretch_of<Tag, Stretch>.count + ... + 0);
  constexpr bool fits = sizeof...(Stretch) > 0 && count <= most_variants_ahead;
  variant_list<typename family<Tag>::variant, fits ? count : 0> list;
  if constexpr (fits) {
    for (auto const* const part : {&stretch_of<Tag, Stretch>...}) {
      for (std::size_t at = 0; at < part->count; ++at) list.items[list.count++] = part->items[at];
    }
  } else {
    list.count = countless;
  }
  return list;
}

template <class Tag>
constexpr auto list_variants() {
  constexpr auto all = tables<Tag>::template combinations<typename family<Tag>::variant>;
  constexpr auto stretches = all <= most_combinations_ahead ? ceil_div(all, stretch_length) : 0;
  return join_stretches<Tag>(std::make_index_sequence<stretches>{});
}

/// The variants that break no rule of their own: those that are compiled ahead. Past the limits it
/// has no items, and its count is `countless`.
template <class Tag>
inline constexpr auto variants_of = list_variants<Tag>();

template <class Tag>
inline constexpr bool fits_ahead = variants_of<Tag>.count <= most_variants_ahead;

template <class Tag, auto Shape, std::size_t Index>
inline constexpr bool variant_runs = tables<Tag>::variant_runs(Shape,
                                                               variants_of<Tag>.items[Index]);

template <class Tag, auto Shape, std::size_t... Index>
constexpr bool any_variant_runs(std::index_sequence<Index...> /*variants*/) {
  return (variant_runs<Tag, Shape, Index> || ...);
}

/// A space too large to try here is searched when the program starts.
template <class Tag, auto Shape>
constexpr bool some_config_may_run() {
  constexpr std::size_t most_options = 8192;
  constexpr bool small =
      tables<Tag>::template combinations<typename family<Tag>::options> <= most_options &&
      tables<Tag>::template combinations<typename family<Tag>::variant> <= most_variants_ahead;
  if constexpr (!small || tables<Tag>::admits({Shape, {}, {}})) {
    return true;
  } else {
    return any_variant_runs<Tag, Shape>(std::make_index_sequence<variants_of<Tag>.count>{});
  }
}

}  // namespace tourney::detail
