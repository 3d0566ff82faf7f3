#pragma once

#include "tourney/arms/arm.hpp"
#include "tourney/arms/ranked_trials.hpp"

namespace tourney {

/// Uniform draws without repeats: the control that every other arm has to beat.
struct random_search {
  static constexpr arm_traits traits{.name = "random"};

  static void search(run& current) {
    while (!current.done()) detail::propose_at_random(current);
  }
};

namespace detail {
template <>
inline constexpr bool is_shipped<random_search> = true;
}  // namespace detail

}  // namespace tourney
