#pragma once

#include <algorithm>
#include <array>
#include <string>
#include <string_view>

#include "tourney/arms/arm.hpp"

namespace tourney {
namespace detail {

template <class First, class Second>
struct joined_name {
  static constexpr std::string_view first = First::traits.name;
  static constexpr std::string_view joint = "_then_";
  static constexpr std::string_view second = Second::traits.name;
  static constexpr auto letters = [] {
    std::array<char, first.size() + joint.size() + second.size()> all{};
    auto next = all.begin();
    for (auto const piece : {first, joint, second})
      next = std::copy(piece.begin(), piece.end(), next);
    return all;
  }();
  static constexpr std::string_view joined{letters.data(), letters.size()};

  /// The published study's hybrid keeps its published name.
  static constexpr std::string_view value =
      joined == "llm_then_lfbo" ? std::string_view("hybrid_lfbo_llm") : joined;
};

}  // namespace detail

/// Two stages on one ledger and one clock. The second sees all results of the first.
template <arm First, arm Second>
struct then {
  static_assert(First::traits.attempts > 0,
                "tourney: the first stage would spend the whole budget; give it a number of "
                "traits.attempts, or put it last");

  static constexpr arm_traits traits{
      .name = detail::joined_name<First, Second>::value,
      .attempts = First::traits.attempts + std::max(1, Second::traits.attempts)};

  void set_up(arm_setup& setup) {
    auto& settings = setup.state().settings;
    setup.include(first_);
    auto const of_first = std::exchange(settings, {});
    setup.include(second_);
    for (auto const& [name, value] : of_first) settings["first stage's " + name] = value;
  }

  void search(run& current) {
    first_.search(current);
    current.drain();
    if (!current.done()) second_.search(current);
  }

 private:
  First first_{};
  Second second_{};
};

namespace detail {
template <arm First, arm Second>
inline constexpr bool is_shipped<then<First, Second>> = (is_shipped<First> && is_shipped<Second>);
}  // namespace detail

}  // namespace tourney
