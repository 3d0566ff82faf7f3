#pragma once

#include <concepts>
#include <functional>
#include <span>
#include <string>
#include <vector>

namespace tourney {

struct confidence_interval {
  double low = 0;
  double high = 0;
};

namespace detail {

template <class Method>
concept named = std::default_initializable<Method> && requires {
  { Method::name } -> std::convertible_to<std::string>;
};

}  // namespace detail

// The three parts of a study's statistics. Each has a short `name`, and may give its settings in
// `std::string describe() const`. Threads call them at once. See docs/policies/statistics.md.

/// Gives the two-sided p that the log ratios, one for each workload or family, centre on zero.
template <class Test>
concept paired_test = detail::named<Test> &&
    requires(Test const test, std::span<double const> logs) {
  { test.p_value(logs) } -> std::convertible_to<double>;
};

/// Gives the 95% interval of the mean of two or more log ratios.
template <class Interval>
concept interval_method = detail::named<Interval> &&
    requires(Interval const method, std::span<double const> logs) {
  { method.interval(logs) } -> std::same_as<confidence_interval>;
};

/// Gives the p values of a family of tests, corrected for their number, in the same order.
template <class Correction>
concept correction_method = detail::named<Correction> &&
    requires(Correction const method, std::vector<double> p_values) {
  { method.correct(p_values) } -> std::same_as<std::vector<double>>;
};

namespace detail {

/// A part without its type.
template <class Signature>
struct any_method {
  std::string name;
  std::string description;
  std::function<Signature> apply;
};

using any_test = any_method<double(std::span<double const>)>;
using any_interval = any_method<confidence_interval(std::span<double const>)>;
using any_correction = any_method<std::vector<double>(std::vector<double>)>;

template <class Erased, class Method, class Apply>
Erased erase_method(Apply apply) {
  if constexpr (requires { Method{}.describe(); }) {
    return {Method::name, Method{}.describe(), apply};
  } else {
    return {Method::name, Method::name, apply};
  }
}

}  // namespace detail

}  // namespace tourney
