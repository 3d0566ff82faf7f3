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

template <auto Field, auto... Values>
struct part<knob<Field, Values...>> {
  using owner = typename member_traits<decltype(Field)>::owner;
  using value = typename member_traits<decltype(Field)>::value;
  static constexpr bool is_knob = true;
  static constexpr auto field = Field;
  static constexpr std::size_t count = sizeof...(Values);
  static constexpr std::array<value, count> values{static_cast<value>(Values)...};

  template <class Struct>
  static constexpr std::size_t choices = std::is_same_v<Struct, owner> ? count : 1;

  /// Takes this knob's digit off a mixed-radix index.
  template <class Struct>
  static constexpr void decode(Struct& target, std::size_t& index) {
    if constexpr (std::is_same_v<Struct, owner> && count > 0) {
      target.*Field = values[index % count];
      index /= count;
    }
  }

  /// The position of the config's value among `values`, or `count` if it is not listed.
  static constexpr std::size_t level(owner const& config) {
    std::size_t at = 0;
    while (at < count && values[at] != config.*Field) ++at;
    return at;
  }

  template <class Config>
  static constexpr bool lists(Config const& config) {
    return level(config) < count;
  }

  static constexpr int steps(owner const& a, owner const& b) {
    int const difference = static_cast<int>(level(a)) - static_cast<int>(level(b));
    return difference < 0 ? -difference : difference;
  }

  static constexpr bool has_repeats() {
    for (std::size_t i = 0; i < count; ++i) {
      for (std::size_t j = 0; j < i; ++j) {
        if (values[i] == values[j]) return true;
      }
    }
    return false;
  }

  template <class... Unknown, class Config>
  static constexpr bool admits(Config const& /*config*/) {
    return true;
  }
};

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
