#pragma once

#include <cstddef>
#include <limits>
#include <type_traits>

#include "tourney/family/family.hpp"
#include "tourney/family/id_pattern.hpp"

namespace tourney::detail {

struct any_field {
  template <class Field>
  // NOLINTNEXTLINE(google-explicit-constructor): it stands for any field.
  constexpr operator Field() const;
};

template <class Struct, class... Fields>
constexpr std::size_t count_fields() {
  if constexpr (requires { Struct{Fields{}..., any_field{}}; }) {
    return count_fields<Struct, Fields..., any_field>();
  } else {
    return sizeof...(Fields);
  }
}

/// Calls `visit(field, position)` for each field of a shape.
template <class Shape, class Visit>
constexpr void for_each_field([[maybe_unused]] Shape& size, Visit visit) {
  constexpr std::size_t count = count_fields<std::remove_const_t<Shape>>();
  [[maybe_unused]] auto const each = [&](auto&... fields) {
    std::size_t at = 0;
    (visit(fields, at++), ...);
  };
  if constexpr (count == 1) {
    auto& [a] = size;
    each(a);
  } else if constexpr (count == 2) {
    auto& [a, b] = size;
    each(a, b);
  } else if constexpr (count == 3) {
    auto& [a, b, c] = size;
    each(a, b, c);
  } else if constexpr (count == 4) {
    auto& [a, b, c, d] = size;
    each(a, b, c, d);
  } else if constexpr (count == 5) {
    auto& [a, b, c, d, e] = size;
    each(a, b, c, d, e);
  } else if constexpr (count == 6) {
    auto& [a, b, c, d, e, f] = size;
    each(a, b, c, d, e, f);
  } else if constexpr (count == 7) {
    auto& [a, b, c, d, e, f, g] = size;
    each(a, b, c, d, e, f, g);
  } else if constexpr (count == 8) {
    auto& [a, b, c, d, e, f, g, h] = size;
    each(a, b, c, d, e, f, g, h);
  } else if constexpr (count == 9) {
    auto& [a, b, c, d, e, f, g, h, i] = size;
    each(a, b, c, d, e, f, g, h, i);
  } else if constexpr (count == 10) {
    auto& [a, b, c, d, e, f, g, h, i, j] = size;
    each(a, b, c, d, e, f, g, h, i, j);
  } else if constexpr (count == 11) {
    auto& [a, b, c, d, e, f, g, h, i, j, k] = size;
    each(a, b, c, d, e, f, g, h, i, j, k);
  } else if constexpr (count == 12) {
    auto& [a, b, c, d, e, f, g, h, i, j, k, l] = size;
    each(a, b, c, d, e, f, g, h, i, j, k, l);
  }
}

/// A field of any other type than an integer, a boolean or an enum has an empty range.
template <class Shape>
constexpr field_ranges ranges_of() {
  field_ranges ranges{};
  Shape size{};
  for_each_field(size, [&]<class Field>(Field& /*field*/, std::size_t at) {
    if constexpr (std::is_enum_v<Field>) {
      ranges[at] = {
          0, sizeof(Field) < sizeof(int) ? (1 << 8 * (sizeof(Field) % 4)) - 1 : ranges[at].most};
    } else if constexpr (std::is_integral_v<Field>) {
      constexpr auto widest =
          std::numeric_limits<std::conditional_t<sizeof(Field) == 8, long long, Field>>::max();
      ranges[at] = {std::is_same_v<Field, bool> ? 0 : 1, widest};
    } else {
      ranges[at] = {1, 0};
    }
  });
  return ranges;
}

template <class Tag>
inline constexpr id_pattern pattern_of{family<Tag>::about.id,
                                       ranges_of<typename family<Tag>::shape>()};

template <class Tag>
constexpr extents extents_of(typename family<Tag>::shape const& size) {
  extents values{};
  for_each_field(size,
                 [&](auto field, std::size_t at) { values[at] = static_cast<long long>(field); });
  return values;
}

template <class Tag>
constexpr typename family<Tag>::shape shape_of(extents const& values) {
  typename family<Tag>::shape size{};
  for_each_field(size, [&]<class Field>(Field& field, std::size_t at) {
    field = static_cast<Field>(values[at]);
  });
  return size;
}

}  // namespace tourney::detail
