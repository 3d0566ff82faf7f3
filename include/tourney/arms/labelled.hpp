#pragma once

#include <concepts>
#include <cstdint>

#include "tourney/arms/arm.hpp"
#include "tourney/support/text_literal.hpp"

namespace tourney {

/// An arm under another name, which also salts its seed. Enter an arm twice this way to compare two
/// settings of it, or to see how far it differs from itself by chance.
template <detail::text_literal Label, arm Arm>
struct labelled : Arm {
  using with_label = labelled;
  using without_label = Arm;

  static constexpr arm_traits traits{.name = Label.view(), .attempts = Arm::traits.attempts};
  static constexpr std::uint64_t salt = detail::hash_name(Label.view());
};

/// The same with the arm's own seeds, for an ablation: two arms then draw the same configs until
/// their settings part them.
template <detail::text_literal Label, arm Arm>
struct renamed : Arm {
  using with_label = renamed;
  using without_label = Arm;

  static constexpr arm_traits traits{.name = Label.view(), .attempts = Arm::traits.attempts};
};

namespace detail {
// nvcc does not match a partial specialization on a label, so the type says what it is.
template <class Part>
requires std::same_as<Part, typename Part::with_label>
inline constexpr bool is_shipped<Part> = is_shipped<typename Part::without_label>;
}  // namespace detail

}  // namespace tourney
