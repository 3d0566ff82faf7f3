#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "tourney/search/run.hpp"

namespace tourney {

/// An arm's `traits` member.
struct arm_traits {
  std::string_view name;
  /// The attempts that its stages need at least. 0 means that it uses whatever is left.
  int attempts = 0;
};

namespace detail {

class corpus;
class model_desk;

/// What a campaign offers to the built-in arms, and what they tell it, before any run starts.
struct arm_setup {
  std::shared_ptr<detail::corpus const> corpus{};  ///< Null if the user gave none.
  std::shared_ptr<model_desk> models{};

  /// All that shapes the arm's behaviour. Each entry is a control of the manifest.
  std::map<std::string, std::string> settings{};

  /// Called for each workload and repetition of the campaign, to throw if something that the run
  /// will need is missing.
  std::vector<std::function<void(workload const&, int repetition)>> preflight{};
};

template <class Arm>
concept has_arm_traits = requires {
  { Arm::traits } -> std::convertible_to<arm_traits>;
};

template <class Arm>
concept searches = requires(Arm strategy, run& current) {
  strategy.search(current);
};

/// Arms with settings or resources have `void set_up(detail::arm_setup&)`.
template <class Arm>
void set_up(Arm& strategy, arm_setup& setup) {
  if constexpr (requires { strategy.set_up(setup); }) strategy.set_up(setup);
}

/// An arm without its type, so that a campaign is compiled once.
struct any_arm {
  std::string name;
  std::uint64_t salt = 0;
  int attempts = 0;
  /// Sets the arm up, and gives a search that threads may call at once: each works on a copy.
  std::function<std::function<void(run&)>(arm_setup&)> bind;
};

template <class Arm>
any_arm erase_arm() {
  any_arm erased{std::string(Arm::traits.name), 0, Arm::traits.attempts, [](arm_setup& setup) {
                   Arm prototype{};
                   set_up(prototype, setup);
                   return [prototype](run& current) { Arm(prototype).search(current); };
                 }};
  if constexpr (requires { Arm::salt; }) erased.salt = Arm::salt;
  return erased;
}

}  // namespace detail

/// A search strategy. See docs/arms.md.
template <class Arm>
concept arm = detail::has_arm_traits<Arm> && detail::searches<Arm> && std::semiregular<Arm>;

}  // namespace tourney
