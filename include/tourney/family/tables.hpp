#pragma once

#include <initializer_list>

#include <array>
#include <cstddef>
#include <type_traits>
#include <utility>

#include "tourney/family/family.hpp"
#include "tourney/family/space.hpp"

namespace tourney::detail {

/// Far above every limit, and low enough that one more knob cannot overflow it.
inline constexpr std::size_t countless = std::size_t{1} << 40;

constexpr std::size_t capped_product(std::initializer_list<std::size_t> factors) {
  std::size_t product = 1;
  for (auto const factor : factors)
    product = product * factor < countless ? product * factor : countless;
  return product;
}

/// A config on a shape. It converts to whichever of the three parts a knob or a rule asks for.
template <class Tag>
struct setting_of : family<Tag>::shape, family<Tag>::variant, family<Tag>::options {};

/// A family's space as constexpr functions of an index. Tables cost the compiler far less than
/// lists of types, and options are only ever enumerated at run time.
template <class Tag, class Space>
struct space_tables;

template <class Tag, class... Parts>
struct space_tables<Tag, space<Parts...>> {
  using shape = typename family<Tag>::shape;
  using variant = typename family<Tag>::variant;
  using options = typename family<Tag>::options;

  using setting = setting_of<Tag>;

  template <class Struct>
  static constexpr std::size_t combinations =
      capped_product({part<Parts>::template choices<Struct>...});

  static constexpr bool has_knobs = (part<Parts>::is_knob || ...);
  static constexpr bool has_repeats = (part<Parts>::has_repeats() || ...);

  template <class Struct>
  static constexpr Struct combination([[maybe_unused]] std::size_t index) {
    Struct result{};
    (part<Parts>::decode(result, index), ...);
    return result;
  }

  template <class... Unknown>
  static constexpr bool admits([[maybe_unused]] setting const& candidate) {
    return (part<Parts>::template admits<Unknown...>(candidate) && ...);
  }

  static constexpr bool default_is_in_space() {
    return (part<Parts>::lists(setting{}) && ...) && admits<shape>(setting{});
  }

  static constexpr bool variant_runs(shape const& size, variant const& compiled) {
    if (!admits<options>({size, compiled, {}})) return false;
    for (std::size_t i = 0; i < combinations<options>; ++i) {
      if (admits({size, compiled, combination<options>(i)})) return true;
    }
    return false;
  }

  /// Whether it breaks none of the rules that take the variant alone.
  static constexpr bool admits_variant(variant const& compiled) {
    return admits<shape, options>({{}, compiled, {}});
  }

  /// Calls `visit(part<P>{}, text)` for each knob and rule.
  template <class Visit>
  static void for_each_part(Visit visit) {
    std::size_t at = 0;
    (visit(part<Parts>{}, family<Tag>::space.texts[at++]), ...);
  }

  /// How many steps from one value to the next lie between two configs.
  static constexpr int steps([[maybe_unused]] setting const& a, [[maybe_unused]] setting const& b) {
    return (part<Parts>::steps(a, b) + ... + 0);
  }

  static constexpr bool same_variant(variant const& a, variant const& b) {
    return steps({{}, a, {}}, {{}, b, {}}) == 0;
  }
};

// Name this only inside templates. Elsewhere nvcc spells out the rules' unnamed lambda types for
// the host compiler, which cannot read them.
template <class Tag>
using tables = space_tables<Tag, std::remove_const_t<decltype(family<Tag>::space)>>;

}  // namespace tourney::detail
