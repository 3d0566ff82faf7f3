#pragma once

#include <array>
#include <cstddef>
#include <type_traits>

namespace tourney {

/// One tunable field of a family's `variant` or `options`, with the values to try. The field may
/// be a number, a boolean or an enum. Its name, and an enum's names, come from the source.
template <auto Field, auto... Values>
struct knob {
  char const* text;  ///< What the knob does, for people and for prompts.
};

/// A knob whose values are the whole numbers from `First` to `Last`, `Step` apart.
template <auto Field, long long First, long long Last, long long Step = 1>
struct knob_range {
  char const* text;
};

/// A condition that every config must meet. `holds` is a lambda without captures that takes any
/// of the family's `shape`, `variant` and `options`. A rule that takes only the variant also keeps
/// the variants that break it from being compiled.
template <class Holds>
struct rule {
  char const* text;  ///< The condition in words: the reason for a refusal, and part of prompts.
  Holds holds;
};
template <class Holds>
rule(char const*, Holds) -> rule<Holds>;

/// A family's knobs and rules, in any order.
template <class... Parts>
struct space {
  constexpr explicit space(Parts... parts) : texts{parts.text...} {}
  std::array<char const*, sizeof...(Parts)> texts;
};

/// The `options` of a family that chooses nothing at launch.
struct no_options {};

namespace detail {

template <class Member>
struct member_traits;
template <class Value, class Owner>
struct member_traits<Value Owner::*> {
  using owner = Owner;
  using value = Value;
};

template <class Call>
struct parameters;
template <class Result, class Lambda, class... Arguments>
struct parameters<Result (Lambda::*)(Arguments...) const> {
  template <class T>
  static constexpr bool include = (std::is_same_v<std::remove_cvref_t<Arguments>, T> || ...);

  template <class Config>
  static constexpr bool call(Config const& config) {
    return Lambda{}(static_cast<std::remove_cvref_t<Arguments> const&>(config)...);
  }
};

/// One interface over knobs and rules, so that a space is handled by folding over its parts.
template <class Part>
struct part;

template <auto Field>
using value_of = typename member_traits<decltype(Field)>::value;

template <class Value, auto... Values>
struct list_of_values {
  static constexpr std::size_t count = sizeof...(Values);
  static constexpr std::array<Value, count> values{static_cast<Value>(Values)...};

  static constexpr Value at(std::size_t level) { return values[level]; }

  /// The value's position, or `count` if it is not among them.
  static constexpr std::size_t level_of(Value wanted) {
    std::size_t level = 0;
    while (level < count && values[level] != wanted) ++level;
    return level;
  }

  static constexpr bool has_repeats() {
    for (std::size_t level = 0; level < count; ++level) {
      if (level_of(values[level]) != level) return true;
    }
    return false;
  }
};

template <class Value, long long First, long long Last, long long Step>
struct range_of_values {
  static_assert(std::is_integral_v<Value> && !std::is_same_v<Value, bool> && Step > 0 &&
                    static_cast<long long>(static_cast<Value>(First)) == First &&
                    static_cast<long long>(static_cast<Value>(Last)) == Last,
                "tourney: a knob_range needs an integer field that holds both its ends, and a "
                "positive step; list other values in a knob");
  static constexpr std::size_t count = Last < First || Step < 1 ? 0 : (Last - First) / Step + 1;
  static_assert(count <= 65'535, "tourney: a knob has up to 65,535 values; take a larger step");

  static constexpr Value at(std::size_t level) {
    return static_cast<Value>(First + Step * static_cast<long long>(level));
  }

  static constexpr std::size_t level_of(Value wanted) {
    auto const number = static_cast<long long>(wanted);
    bool const is_one = number >= First && number <= Last && (number - First) % Step == 0;
    return is_one ? static_cast<std::size_t>((number - First) / Step) : count;
  }

  static constexpr bool has_repeats() { return false; }
};

template <auto Field, class Values>
struct knob_part : Values {
  using owner = typename member_traits<decltype(Field)>::owner;
  using value = value_of<Field>;
  static constexpr bool is_knob = true;
  static constexpr auto field = Field;

  template <class Struct>
  static constexpr std::size_t choices = std::is_same_v<Struct, owner> ? Values::count : 1;

  /// Takes this knob's digit off a mixed-radix index.
  template <class Struct>
  static constexpr void decode([[maybe_unused]] Struct& target,
                               [[maybe_unused]] std::size_t& index) {
    if constexpr (std::is_same_v<Struct, owner> && Values::count > 0) {
      target.*Field = Values::at(index % Values::count);
      index /= Values::count;
    }
  }

  static constexpr std::size_t level(owner const& config) {
    return Values::level_of(config.*Field);
  }

  template <class Config>
  static constexpr bool lists(Config const& config) {
    return level(config) < Values::count;
  }

  static constexpr int steps(owner const& a, owner const& b) {
    int const difference = static_cast<int>(level(a)) - static_cast<int>(level(b));
    return difference < 0 ? -difference : difference;
  }

  template <class... Unknown, class Config>
  static constexpr bool admits(Config const& /*config*/) {
    return true;
  }
};

template <auto Field, auto... Values>
struct part<knob<Field, Values...>> : knob_part<Field, list_of_values<value_of<Field>, Values...>> {
};

template <auto Field, long long First, long long Last, long long Step>
struct part<knob_range<Field, First, Last, Step>>
    : knob_part<Field, range_of_values<value_of<Field>, First, Last, Step>> {};

template <class Holds>
struct part<rule<Holds>> {
  using takes = parameters<decltype(&Holds::operator())>;
  static constexpr bool is_knob = false;

  template <class Struct>
  static constexpr std::size_t choices = 1;

  template <class Struct>
  static constexpr void decode(Struct& /*target*/, std::size_t& /*index*/) {}

  template <class Config>
  static constexpr bool lists(Config const& /*config*/) {
    return true;
  }

  template <class Config>
  static constexpr int steps(Config const& /*a*/, Config const& /*b*/) {
    return 0;
  }

  static constexpr bool has_repeats() { return false; }

  /// A rule that takes any of the `Unknown` types cannot be judged yet, and admits.
  template <class... Unknown, class Config>
  static constexpr bool admits([[maybe_unused]] Config const& config) {
    if constexpr ((takes::template include<Unknown> || ...)) {
      return true;
    } else {
      return takes::call(config);
    }
  }
};

}  // namespace detail
}  // namespace tourney
