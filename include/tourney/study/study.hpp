#pragma once

#include <array>
#include <concepts>
#include <memory>
#include <string_view>
#include <vector>

#include "tourney/study/definition.hpp"
#include "tourney/study/workloads.hpp"

namespace tourney {

/// A study's list of arms. Each is compared with every arm before it.
template <class... Arms>
struct arms {};

struct repetitions {
  int count = 5;
};

/// The default evaluator: the first visible GPU. It is defined in <tourney/tourney.cuh>.
struct gpu;

/// A study, checked when `tourney::main` instantiates it. See docs/studies.md.
template <class Workloads, class Arms, budget Budget = budget{},
          repetitions Repetitions = repetitions{}, class Evaluator = gpu>
struct study {};

namespace detail {

template <class Arm>
constexpr bool is_sound_arm() {
  static_assert(has_arm_traits<Arm>,
                "tourney: an arm needs static constexpr tourney::arm_traits traits{.name = ...}; "
                "see docs/arms.md");
  static_assert(searches<Arm>,
                "tourney: an arm needs void search(tourney::run&); see docs/arms.md");
  static_assert(std::semiregular<Arm>,
                "tourney: an arm must be default-constructible and copyable; see docs/arms.md");
  return arm<Arm>;
}

template <budget Budget, class... Arms>
constexpr bool are_sound_arms(arms<Arms...> /*list*/) {
  static_assert(sizeof...(Arms) > 0, "tourney: a study needs an arm; add one to arms<...>");
  if constexpr ((is_sound_arm<Arms>() && ...)) {
    constexpr bool different =
        all_different(std::array<std::string_view, sizeof...(Arms)>{Arms::traits.name...});
    constexpr bool affordable = ((Arms::traits.attempts <= Budget.attempts) && ...);
    static_assert(
        different,
        "tourney: an arm is listed twice; remove one, or enter it as labelled<name, arm>");
    static_assert(affordable,
                  "tourney: an arm's stages need more attempts than the budget; raise "
                  "budget.attempts, or shorten a stage");
    return sizeof...(Arms) > 0 && different && affordable;
  }
  return false;
}

template <class Workloads, class Arms, budget Budget, repetitions Repetitions, class Evaluator>
constexpr bool is_sound_study(study<Workloads, Arms, Budget, Repetitions, Evaluator> /*study*/) {
  constexpr bool has_budget = Budget.attempts > 0 && Budget.seconds > 0;
  constexpr bool has_evaluator = requires { sizeof(Evaluator); };
  static_assert(has_budget,
                "tourney: the budget is zero; give it at least one attempt and one second");
  static_assert(Repetitions.count > 0, "tourney: a study needs at least one repetition");
  if constexpr (has_budget && Repetitions.count > 0) {
    if constexpr (are_sound_workloads(Workloads{}) && are_sound_arms<Budget>(Arms{})) {
      static_assert(has_evaluator,
                    "tourney: a study on a GPU needs <tourney/tourney.cuh>; include it, and "
                    "compile with nvcc");
      return has_evaluator;
    }
  }
  return false;
}

template <class Tag>
std::vector<bool> all_variants_built() {
  return std::vector<bool>(variants_of<Tag>.count, true);
}

template <class... On, class... Arms, budget Budget, repetitions Repetitions, class Evaluator>
study_definition define_study(
    study<workloads<On...>, arms<Arms...>, Budget, Repetitions, Evaluator> /*study*/) {
  study_definition definition;
  (On::append_ids(definition.workloads), ...);
  definition.arms = {erase_arm<Arms>()...};
  definition.limits = Budget;
  definition.repetitions = Repetitions.count;
  if constexpr (std::derived_from<Evaluator, evaluator>) {
    definition.families = {
        erase_family<typename On::tag>(all_variants_built<typename On::tag>())...};
    definition.make_evaluator = [] { return std::make_unique<Evaluator>(); };
    definition.evaluator_name = Evaluator::name;
  } else {
    Evaluator::template attach<typename On::tag...>(definition);
  }
  return definition;
}

}  // namespace detail
}  // namespace tourney
