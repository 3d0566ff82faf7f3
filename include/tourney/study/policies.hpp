#pragma once

#include <memory>
#include <type_traits>

#include "tourney/study/definition.hpp"

namespace tourney {

struct repetitions {
  int count = 5;
};

/// Policy types as one value, for a study's third or fourth argument: `policies<my_evaluator>{}`.
template <class... Types>
struct policies {};

/// Compiles each variant when a search first asks for it, and none into the program. See
/// docs/large-spaces.md.
struct on_demand {};

/// The default evaluator: the first visible GPU. It is defined in <tourney/tourney.cuh>.
struct gpu;

namespace detail {

template <class Policy>
concept is_statistics = requires(Policy const& policy) {
  erase_statistics(policy);
};

/// What a policy type is for. A part of the statistics stands for `paired<>` with that part.
enum class policy_kind { unknown, evaluator, statistics, embedder, arm, compiling };

template <class Policy>
constexpr policy_kind kind_of() {
  // The first cannot join the second: `gpu` is incomplete without CUDA.
  if constexpr (std::is_same_v<Policy, gpu>) {  // NOLINT(bugprone-branch-clone)
    return policy_kind::evaluator;
  } else if constexpr (std::derived_from<Policy, evaluator> || requires { Policy::is_device; }) {
    return policy_kind::evaluator;
  } else if constexpr (is_statistics<Policy> || paired_test<Policy> || interval_method<Policy> ||
                       correction_method<Policy>) {
    return policy_kind::statistics;
  } else if constexpr (std::is_same_v<Policy, on_demand>) {
    return policy_kind::compiling;
  } else if constexpr (embedder<Policy>) {
    return policy_kind::embedder;
  } else {
    return arm<Policy> ? policy_kind::arm : policy_kind::unknown;
  }
}

template <policy_kind Kind, class... Policies>
inline constexpr int count_of = ((kind_of<Policies>() == Kind ? 1 : 0) + ... + 0);

template <class... Policies>
struct evaluator_among {
  using type = gpu;
};

template <class First, class... Rest>
struct evaluator_among<First, Rest...> {
  using type = std::conditional_t<kind_of<First>() == policy_kind::evaluator, First,
                                  typename evaluator_among<Rest...>::type>;
};

/// Gives the definition an arm, an embedder or statistics.
template <class Policy>
void adopt([[maybe_unused]] study_definition& definition) {
  constexpr policy_kind kind = kind_of<Policy>();
  if constexpr (kind == policy_kind::arm) {
    definition.arms.push_back(erase_arm<Policy>());
  } else if constexpr (kind == policy_kind::embedder) {
    definition.embedder = std::make_shared<erased_embedder<Policy>>();
  } else if constexpr (kind != policy_kind::statistics) {
    return;
  } else if constexpr (paired_test<Policy>) {
    adopt<paired<Policy>>(definition);
  } else if constexpr (interval_method<Policy>) {
    adopt<paired<wilcoxon, Policy>>(definition);
  } else if constexpr (correction_method<Policy>) {
    adopt<paired<wilcoxon, bootstrap<>, Policy>>(definition);
  } else {
    definition.statistics.push_back(erase_statistics(Policy{}));
  }
}

template <class... First, class... Second>
constexpr policies<First..., Second...> operator+(policies<First...>, policies<Second...>) {
  return {};
}

/// The policy types that one of a study's values stands for.
template <class Value>
struct types_in {
  using list =
      std::conditional_t<std::is_same_v<Value, budget> || std::is_same_v<Value, repetitions>,
                         policies<>, policies<Value>>;
};

template <class... Types>
struct types_in<policies<Types...>> {
  using list = policies<Types...>;
};

/// Whichever of a study's two values is a `Wanted`, or else the default one.
template <class Wanted, class Third, class Fourth>
constexpr Wanted value_among([[maybe_unused]] Third third, [[maybe_unused]] Fourth fourth) {
  if constexpr (std::is_same_v<Third, Wanted>) {
    return third;
  } else if constexpr (std::is_same_v<Fourth, Wanted>) {
    return fourth;
  } else {
    return Wanted{};
  }
}

}  // namespace detail

}  // namespace tourney
