#pragma once

#include <array>
#include <bit>
#include <cstddef>

#include "tourney/family/family.hpp"
#include "tourney/family/id_pattern.hpp"

namespace tourney::detail {

template <class Tag>
inline constexpr id_pattern pattern_of{family<Tag>::about.id};

/// A shape is a struct of ints, so it can be read and written by position.
template <class Tag>
using shape_fields = std::array<int, sizeof(typename family<Tag>::shape) / sizeof(int)>;

template <class Tag>
constexpr extents extents_of(typename family<Tag>::shape const& size) {
  auto const fields = std::bit_cast<shape_fields<Tag>>(size);
  extents values{};
  for (std::size_t at = 0; at < fields.size(); ++at) values[at] = fields[at];
  return values;
}

template <class Tag>
constexpr typename family<Tag>::shape shape_of(extents const& values) {
  shape_fields<Tag> fields{};
  for (std::size_t at = 0; at < fields.size(); ++at) fields[at] = values[at];
  return std::bit_cast<typename family<Tag>::shape>(fields);
}

}  // namespace tourney::detail
