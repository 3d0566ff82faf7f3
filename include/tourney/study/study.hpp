#pragma once

#include <array>
#include <concepts>
#include <memory>
#include <string_view>
#include <vector>

#include "tourney/study/policies.hpp"
#include "tourney/study/workloads.hpp"

/// How the study's source was compiled, from tools/cmake/compile_study.
extern "C" [[gnu::weak]] char const tourney_recipe[];

namespace tourney {

/// A study's list of arms. Each is compared with every arm before it.
template <class... Arms>
struct arms {};

/// A study, checked when `tourney::main` instantiates it. Its `budget` and `repetitions` come in
/// either order, and after them its evaluator, statistics, embedder and `on_demand`, in any. A
/// template cannot take a type where it takes a value, so to come sooner those go in a
/// `policies<…>{}`. See docs/studies.md.
template <class Workloads, class Arms, auto Third = policies<>{}, auto Fourth = policies<>{},
          class... Policies>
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

/// A study's arguments, each in its place.
template <class Workloads, class Arms, budget Budget, repetitions Repetitions, class Policies>
struct sorted_study {};

template <class Workloads, class Arms, auto Third, auto Fourth, class... Policies>
constexpr auto sorted(study<Workloads, Arms, Third, Fourth, Policies...> /*study*/) {
  using third = std::remove_cvref_t<decltype(Third)>;
  using fourth = std::remove_cvref_t<decltype(Fourth)>;
  static_assert(!std::is_same_v<third, fourth> || std::is_same_v<third, policies<>>,
                "tourney: a study has one budget and one number of repetitions; remove one");
  using types = decltype(typename types_in<third>::list{} + typename types_in<fourth>::list{} +
                         policies<Policies...>{});
  return sorted_study<Workloads, Arms, value_among<budget>(Third, Fourth),
                      value_among<repetitions>(Third, Fourth), types>{};
}

template <class... Policies>
constexpr bool are_sound_policies() {
  constexpr bool known =
      count_of<policy_kind::unknown, Policies...> + count_of<policy_kind::arm, Policies...> == 0;
  constexpr bool single = count_of<policy_kind::evaluator, Policies...> <= 1 &&
                          count_of<policy_kind::statistics, Policies...> <= 1 &&
                          count_of<policy_kind::embedder, Policies...> <= 1;
  constexpr bool measures = requires { sizeof(typename evaluator_among<Policies...>::type); };
  static_assert(known,
                "tourney: after its arms, a study takes a budget, repetitions, an evaluator, "
                "statistics, an embedder or on_demand; see docs/studies.md for what each needs");
  static_assert(single,
                "tourney: a study has one evaluator, one embedder and one paired<test, interval, "
                "correction>; remove one");
  static_assert(!known || measures,
                "tourney: a study on a GPU needs <tourney/tourney.cuh>; include it, and compile "
                "with nvcc");
  return known && single && measures;
}

template <class Workloads, class Arms, budget Budget, repetitions Repetitions, class... Policies>
constexpr bool is_sound_study(
    sorted_study<Workloads, Arms, Budget, Repetitions, policies<Policies...>> /*study*/) {
  constexpr bool has_budget = Budget.attempts > 0 && Budget.seconds > 0;
  static_assert(has_budget,
                "tourney: the budget is zero; give it at least one attempt and one second");
  static_assert(Repetitions.count > 0, "tourney: a study needs at least one repetition");
  if constexpr (has_budget && Repetitions.count > 0) {
    if constexpr (are_sound_workloads(Workloads{}) && are_sound_arms<Budget>(Arms{})) {
      return are_sound_policies<Policies...>();
    }
  }
  return false;
}

template <class... On, class... Arms, budget Budget, repetitions Repetitions, class... Policies>
study_definition define_sorted(sorted_study<workloads<On...>, arms<Arms...>, Budget, Repetitions,
                                            policies<Policies...>> /*study*/) {
  using measurer = typename evaluator_among<Policies...>::type;
  constexpr bool later = count_of < policy_kind::compiling, Policies... >> 0;
  study_definition definition;
  (On::append_ids(definition.workloads), ...);
  definition.arms = {erase_arm<Arms>()...};
  definition.limits = Budget;
  definition.repetitions = Repetitions.count;
  (adopt<Policies>(definition), ...);
  if constexpr (std::derived_from<measurer, evaluator>) {
    static_assert(!later, "tourney: on_demand needs the GPU evaluator; this study has its own");
    definition.families = {erase_family<typename On::tag>()...};
    definition.make_evaluator = [] { return std::make_unique<measurer>(); };
    definition.evaluator_name = measurer::name;
  } else {
    definition.on_demand = later;
    if (tourney_recipe != nullptr) definition.recipe = tourney_recipe;
    measurer::template attach<later, typename On::tag...>(definition);
  }
  return definition;
}

template <class Study>
study_definition define_study() {
#ifndef TOURNEY_ON_DEMAND  // The source is compiled again for a family that it holds.
  if constexpr (is_sound_study(sorted(Study{}))) return define_sorted(sorted(Study{}));
#endif
  return study_definition();
}

}  // namespace detail
}  // namespace tourney
