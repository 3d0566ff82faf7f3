#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "tourney/arms/shipped.hpp"
#include "tourney/search/arm_setup.hpp"
#include "tourney/search/run.hpp"

namespace tourney {

/// An arm's `traits` member.
struct arm_traits {
  std::string_view name;
  /// The attempts that its stages need at least. 0 means that it uses whatever is left.
  int attempts = 0;
};

namespace detail {

template <class Arm>
concept has_arm_traits = requires {
  { Arm::traits } -> std::convertible_to<arm_traits>;
};

template <class Arm>
concept searches = requires(Arm strategy, run& current) {
  strategy.search(current);
};

/// What the command line changes in an arm's use of past results.
struct arm_changes {
  bool no_corpus = false;
  bool placebo = false;
  std::size_t neighbours = 0;  ///< 0 keeps the arm's own number.
};

/// An arm without its type, so that a campaign is compiled once.
struct any_arm {
  std::string name;
  std::uint64_t salt = 0;
  int attempts = 0;
  /// Sets the arm up, and gives a search that threads may call at once: each works on a copy.
  std::function<std::function<void(run&)>(arm_setup&)> bind;
  bool shipped = false;
  arm_changes changes{};
  std::string
      origin{};  ///< As in "auto+no_corpus", if it was changed, or renamed on its own seeds.
};

template <class Arm>
any_arm erase_arm() {
  any_arm erased{std::string(Arm::traits.name), 0, Arm::traits.attempts, [](arm_setup& setup) {
                   Arm prototype{};
                   setup.include(prototype);
                   return [prototype](run& current) { Arm(prototype).search(current); };
                 }};
  if constexpr (requires { Arm::salt; }) erased.salt = Arm::salt;
  erased.shipped = is_shipped<Arm>;
  return erased;
}

}  // namespace detail

/// A search strategy. See docs/arms.md.
template <class Arm>
concept arm = detail::has_arm_traits<Arm> && detail::searches<Arm> && std::semiregular<Arm>;

}  // namespace tourney
