#pragma once

#include <concepts>
#include <type_traits>

#include "tourney/family/shapes.hpp"
#include "tourney/family/variant_list.hpp"

// Each step runs only if the steps before it passed, so a mistake gives one message, first.

namespace tourney::detail {

template <class Tag>
constexpr bool has_all_members() {
  using F = family<Tag>;
  // clang-format off
  constexpr bool about = requires { { F::about } -> std::convertible_to<tourney::about>; };
  constexpr bool tolerance = requires { { F::tolerance } -> std::convertible_to<tourney::tolerance>; };
  constexpr bool shape = requires { typename F::shape; };
  constexpr bool variant = requires { typename F::variant; };
  constexpr bool options = requires { typename F::options; };
  constexpr bool space = requires { F::space.texts; };
  constexpr bool buffers = requires { typename F::buffers; };
  constexpr bool declare = requires { &F::declare; };
  constexpr bool reference = requires { &F::reference; };
  // clang-format on
  static_assert(about,
                "tourney: a family needs static constexpr tourney::about about{.id = ...}; see "
                "docs/families.md");
  static_assert(tolerance,
                "tourney: a family needs static constexpr tourney::tolerance tolerance{...}; see "
                "docs/families.md");
  static_assert(shape, "tourney: a family needs struct shape; see docs/families.md");
  static_assert(variant,
                "tourney: a family needs struct variant, its template arguments; see "
                "docs/families.md");
  static_assert(options,
                "tourney: a family needs struct options, or using options = "
                "tourney::no_options; see docs/families.md");
  static_assert(space,
                "tourney: a family needs static constexpr tourney::space space{...}; see "
                "docs/families.md");
  static_assert(buffers, "tourney: a family needs struct buffers; see docs/families.md");
  static_assert(declare,
                "tourney: a family needs static buffers declare(shape, tensors&); see "
                "docs/families.md");
  static_assert(reference,
                "tourney: a family needs static void reference(shape, buffers, expected&); see "
                "docs/families.md");
  return about && tolerance && shape && variant && options && space && buffers && declare &&
         reference;
}

template <class Tag>
constexpr bool has_sound_id() {
  constexpr id_pattern pattern{family<Tag>::about.id == nullptr ? "" : family<Tag>::about.id};
  using shape = typename family<Tag>::shape;
  constexpr bool sound = pattern.well_formed() && pattern.dimensions() == count_fields<shape>();
  static_assert(sound,
                "tourney: about.id needs the family's name, a hyphen, and one {name} for each "
                "field of its shape, as in softmax-{rows}x{cols}");
  constexpr bool whole = [] {
    for (auto const range : ranges_of<shape>()) {
      if (range.least > range.most) return false;
    }
    return true;
  }();
  static_assert(whole,
                "tourney: a shape holds integers, booleans and enums; pass a floating-point "
                "argument in buffers");
  return sound && whole;
}

template <class Tag>
constexpr bool has_some_variant() {
  if constexpr (tables<Tag>::admits_variant({})) {
    return true;
  } else {
    return variants_of<Tag>.count > 0;
  }
}

template <class Tag>
constexpr bool has_sound_space() {
  using space = tables<Tag>;
  constexpr bool has_values = space::has_knobs &&
                              space::template combinations < typename space::variant >> 0 &&
                              space::template combinations < typename space::options >> 0;
  static_assert(has_values,
                "tourney: the space is empty; give it a knob, and give every knob a value");
  if constexpr (has_values) {
    static_assert(!space::has_repeats, "tourney: a knob lists a value twice; remove one");
    constexpr bool has_variants = has_some_variant<Tag>();
    static_assert(has_variants,
                  "tourney: the space is empty, because its rules refuse every variant; loosen a "
                  "rule");
    static_assert(!has_variants || space::default_is_in_space(),
                  "tourney: the default config is outside its space; initialize each field of "
                  "variant and options to a listed value that the rules admit");
    return !space::has_repeats && space::default_is_in_space();
  }
  return false;
}

template <class Function>
void accept_function(Function* pointer);

template <class Tag, typename family<Tag>::variant Variant>
concept launches = requires {
  accept_function(&family<Tag>::template launch<Variant>);
};

template <class Tag>
constexpr bool has_launch() {
  constexpr bool launch = from_file<Tag> || launches<Tag, typename family<Tag>::variant{}>;
  constexpr bool plain = !from_file<Tag> || requires { accept_function(&family<Tag>::launch); };
  static_assert(plain,
                "tourney: a family with a kernel_file needs static void launch(shape, variant, "
                "options, buffers, loaded_kernel const&, cudaStream_t); see docs/t1.md");
  static_assert(launch,
                "tourney: a family needs template <variant V> static void launch(...); see "
                "docs/families.md");
  return launch && plain;
}

template <class Tag>
constexpr bool is_sound_family() {
  constexpr bool specialized = requires { sizeof(family<Tag>); };
  static_assert(specialized,
                "tourney: this tag is not a family; specialize tourney::family for it, or include "
                "its header");
  if constexpr (specialized) {
    if constexpr (has_all_members<Tag>()) {
      if constexpr (has_sound_id<Tag>() && has_sound_space<Tag>()) return has_launch<Tag>();
    }
  }
  return false;
}

}  // namespace tourney::detail
