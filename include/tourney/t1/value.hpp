#pragma once

// The values of T1's expressions, and Python's arithmetic on them.

#include <cmath>
#include <limits>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "tourney/support/error.hpp"
#include "tourney/support/text.hpp"

namespace tourney::detail::t1 {

/// What an operation cannot do. The evaluator adds where it stands.
struct undefined : error {
  using error::error;
};

class value {
 public:
  enum class kind { boolean, whole, real, text, list };

  value() = default;
  explicit value(bool truth) : is_(kind::boolean), whole_(truth ? 1 : 0) {}
  explicit value(long long number) : whole_(number) {}
  explicit value(double number) : is_(kind::real), real_(number) {
    if (!std::isfinite(number)) throw undefined("the result is not a finite number");
  }
  explicit value(std::string words)
      : is_(kind::text), held_(std::make_shared<std::string>(std::move(words))) {}
  explicit value(std::vector<value> all)
      : is_(kind::list), held_(std::make_shared<std::vector<value>>(std::move(all))) {}

  [[nodiscard]] kind is() const { return is_; }
  [[nodiscard]] bool is_whole() const { return is_ <= kind::whole; }
  [[nodiscard]] bool is_number() const { return is_ <= kind::real; }

  [[nodiscard]] long long whole() const {
    require(is_whole(), "a whole number");
    return whole_;
  }

  [[nodiscard]] double real() const {
    require(is_number(), "a number");
    return is_whole() ? static_cast<double>(whole_) : real_;
  }

  /// Any number, without rounding.
  [[nodiscard]] long double exact() const {
    return is_whole() ? static_cast<long double>(whole_) : real();
  }

  [[nodiscard]] std::vector<value> const& items() const {
    require(is_ == kind::list, "a list");
    return *static_cast<std::vector<value> const*>(held_.get());
  }

  [[nodiscard]] bool truth() const {
    if (is_whole()) return whole_ != 0;
    if (is_number()) return real_ != 0;
    return is_ == kind::text ? !source().empty() : !items().empty();
  }

  /// As C++ spells it; a string has no quotes.
  [[nodiscard]] std::string source() const {
    if (is_ == kind::boolean) return text_of(whole_ != 0);
    if (is_ == kind::whole) return text_of(whole_);
    if (is_ == kind::text) return *static_cast<std::string const*>(held_.get());
    std::string const digits = text_of(real());
    return digits.find_first_of(".e") == std::string::npos ? digits + ".0" : digits;
  }

 private:
  void require(bool holds, char const* wanted) const {
    if (holds) return;
    std::string const found = is_ == kind::list   ? "a list"
                              : is_ == kind::text ? "a string"
                                                  : source();
    throw undefined(std::string("this needs ") + wanted + ", and got " + found);
  }

  kind is_ = kind::whole;
  long long whole_ = 0;
  double real_ = 0;
  std::shared_ptr<void const> held_;
};

/// The same number, if it has no fraction.
inline long long as_whole(value const& number) {
  if (number.is_whole()) return number.whole();
  double const real = number.real();
  if (real == std::trunc(real) && std::abs(real) < 0x1p63) return static_cast<long long>(real);
  throw undefined(number.source() + " is not a whole number");
}

inline bool are_equal(value const& a, value const& b) {
  if (a.is_whole() && b.is_whole()) return a.whole() == b.whole();
  if (a.is_number() && b.is_number()) return a.exact() == b.exact();
  if (a.is() == value::kind::list || b.is() == value::kind::list)
    throw undefined("lists cannot be compared");
  return a.is() == b.is() && a.source() == b.source();
}

inline bool is_less(value const& a, value const& b) {
  return a.is_whole() && b.is_whole() ? a.whole() < b.whole() : a.exact() < b.exact();
}

enum class arithmetic {
  add,
  subtract,
  multiply,
  divide,
  floor_divide,
  remainder,
  power,
  shift_left,
  shift_right,
  bit_and,
  bit_or,
  bit_xor
};

inline void require_fit(bool overflows) {
  if (overflows) throw undefined("the result does not fit in 64 bits");
}

inline long long whole_power(long long base, long long exponent) {
  long long result = 1;
  while (exponent > 0) {
    if (exponent % 2 == 1) require_fit(__builtin_mul_overflow(result, base, &result));
    if ((exponent /= 2) > 0) require_fit(__builtin_mul_overflow(base, base, &base));
  }
  return result;
}

inline long long whole_arithmetic(arithmetic operation, long long a, long long b) {
  long long result = 0;
  switch (operation) {
    case arithmetic::add: require_fit(__builtin_add_overflow(a, b, &result)); return result;
    case arithmetic::subtract: require_fit(__builtin_sub_overflow(a, b, &result)); return result;
    case arithmetic::multiply: require_fit(__builtin_mul_overflow(a, b, &result)); return result;
    case arithmetic::floor_divide:
      require_fit(a == std::numeric_limits<long long>::min() && b == -1);
      return a / b - (a % b != 0 && (a < 0) != (b < 0) ? 1 : 0);
    case arithmetic::remainder:
      result = b == -1 ? 0 : a % b;
      return result != 0 && (result < 0) != (b < 0) ? result + b : result;
    case arithmetic::power: return whole_power(a, b);
    case arithmetic::bit_and: return a & b;
    case arithmetic::bit_or: return a | b;
    case arithmetic::bit_xor: return a ^ b;
    default:
      if (b < 0) throw undefined("a shift cannot be negative");
      if (operation == arithmetic::shift_right) return a >> (b < 63 ? b : 63);
      return whole_arithmetic(arithmetic::multiply, a, whole_power(2, b));
  }
}

inline double real_arithmetic(arithmetic operation, double a, double b) {
  switch (operation) {
    case arithmetic::add: return a + b;
    case arithmetic::subtract: return a - b;
    case arithmetic::multiply: return a * b;
    case arithmetic::divide: return a / b;
    case arithmetic::power: return std::pow(a, b);
    default: break;
  }
  double const rest = std::fmod(a, b);
  bool const wraps = rest != 0 && (rest < 0) != (b < 0);
  if (operation == arithmetic::remainder) return wraps ? rest + b : rest;
  return std::round((a - rest) / b) - (wraps ? 1 : 0);
}

/// `//` and `%` round towards minus infinity, and `/` never gives a whole number.
inline value calculate(arithmetic operation, value const& a, value const& b) {
  bool const divides = operation >= arithmetic::divide && operation <= arithmetic::remainder;
  if (divides && b.real() == 0) throw undefined("division by zero");
  bool const stays_whole = a.is_whole() && b.is_whole() && operation != arithmetic::divide &&
                           (operation != arithmetic::power || b.whole() >= 0);
  if (stays_whole || operation >= arithmetic::shift_left)
    return value(whole_arithmetic(operation, a.whole(), b.whole()));
  return value(real_arithmetic(operation, a.real(), b.real()));
}

}  // namespace tourney::detail::t1
