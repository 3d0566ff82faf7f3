#pragma once

#include <array>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "tourney/family/checks.hpp"
#include "tourney/support/text_literal.hpp"

namespace tourney {

/// A study's list of `on<…>`.
template <class... On>
struct workloads {};

namespace detail {

struct workload_key {
  std::string_view family;
  extents shape{};
  constexpr bool operator==(workload_key const&) const = default;
};

template <class Tag, text_literal Shape>
inline constexpr auto parsed_shape = pattern_of<Tag>.parse(Shape.view(), extents_of<Tag>({}));

template <class Tag, text_literal Shape>
constexpr bool is_sound_shape() {
  constexpr bool parses = parsed_shape<Tag, Shape>.has_value();
  static_assert(parses,
                "tourney: this shape does not match the family's about.id; write the part after "
                "the hyphen, with positive numbers");
  if constexpr (parses) {
    constexpr bool runs = some_config_may_run<Tag, shape_of<Tag>(*parsed_shape<Tag, Shape>)>();
    static_assert(runs,
                  "tourney: no config can run this shape; change the shape, or the rule that "
                  "refuses it");
    return runs;
  }
  return false;
}

template <class Tag, text_literal... Shapes>
struct workload_group {
  using tag = Tag;
  static constexpr std::size_t size = sizeof...(Shapes);

  static constexpr bool is_sound() {
    if constexpr (is_sound_family<Tag>()) return (is_sound_shape<Tag, Shapes>() && ...);
    return false;
  }

  static constexpr void append_keys([[maybe_unused]] workload_key*& next) {
    ((*next++ = {pattern_of<Tag>.family(), *parsed_shape<Tag, Shapes>}), ...);
  }

  static void append_ids([[maybe_unused]] std::vector<std::string>& ids) {
    (ids.push_back(pattern_of<Tag>.format(*parsed_shape<Tag, Shapes>, extents_of<Tag>({}))), ...);
  }
};

template <class T, std::size_t Size>
constexpr bool all_different(std::array<T, Size> const& items) {
  for (std::size_t i = 0; i != Size; ++i) {
    for (std::size_t j = 0; j < i; ++j) {
      if (items[i] == items[j]) return false;
    }
  }
  return true;
}

template <class... On>
constexpr auto workload_keys() {
  std::array<workload_key, (On::size + ... + 0)> keys{};
  [[maybe_unused]] workload_key* next = keys.data();
  (On::append_keys(next), ...);
  return keys;
}

template <class Tag, class... On>
constexpr bool owns_its_name() {
  return ((std::is_same_v<Tag, typename On::tag> ||
           pattern_of<Tag>.family() != pattern_of<typename On::tag>.family()) &&
          ...);
}

template <class... On>
constexpr bool are_sound_workloads(workloads<On...> /*list*/) {
  if constexpr ((On::is_sound() && ...)) {
    constexpr bool named = (owns_its_name<typename On::tag, On...>() && ...);
    constexpr bool some = !workload_keys<On...>().empty();
    constexpr bool different = all_different(workload_keys<On...>());
    static_assert(named, "tourney: two families have one name; change one's about.id");
    static_assert(some, "tourney: a study needs a workload; add on<family, shape>");
    static_assert(different, "tourney: a workload is listed twice; remove one");
    return named && some && different;
  }
  return false;
}

}  // namespace detail

/// A family on some shapes, each written as in a workload's id: `on<softmax, "4096x1024">`.
template <class Tag, detail::text_literal... Shapes>
struct on : detail::workload_group<Tag, Shapes...> {};

}  // namespace tourney
