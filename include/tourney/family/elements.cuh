#pragma once

#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp8.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "tourney/family/launch.cuh"
#include "tourney/family/layout.hpp"

namespace tourney {

/// Lets tensors hold a type of your own. Specialize it with
/// `__device__ static Wide widen(T const&)`, where `Wide` is `float`, `double`, an integer, or a
/// `std::array` of one of them. Outputs are judged as that, and the reference writes that.
template <class T>
struct element;

namespace detail {

constexpr bool is_whole(scalar type) { return type >= scalar::boolean; }

template <class T>
constexpr scalar scalar_of() {
  if constexpr (std::is_integral_v<T> && !std::is_same_v<T, bool>) {
    int const first = static_cast<int>(std::is_signed_v<T> ? scalar::i8 : scalar::u8);
    return static_cast<scalar>(first + (sizeof(T) > 1) + (sizeof(T) > 2) + (sizeof(T) > 4));
  } else {
    return std::is_same_v<T, __half>          ? scalar::f16
           : std::is_same_v<T, __nv_bfloat16> ? scalar::bf16
           : std::is_same_v<T, __nv_fp8_e4m3> ? scalar::e4m3
           : std::is_same_v<T, __nv_fp8_e5m2> ? scalar::e5m2
           : std::is_same_v<T, float>         ? scalar::f32
           : std::is_same_v<T, double>        ? scalar::f64
           : std::is_same_v<T, bool>          ? scalar::boolean
                                              : scalar::none;
  }
}

template <class T>
concept own_element = scalar_of<T>()
== scalar::none&& requires { &element<T>::widen; };

/// What the reference writes for an output of T: all that is narrower than `float` widens to it.
template <class T>
struct wide_of {
  using type = std::conditional_t<std::is_arithmetic_v<T>, T, float>;
};

template <own_element T>
struct wide_of<T> {
  using type = decltype(element<T>::widen(std::declval<T const&>()));
};

template <class Wide>
struct parts_of {
  using type = Wide;
};

template <class Part, std::size_t Count>
struct parts_of<std::array<Part, Count>> {
  using type = Part;
};

template <class T>
struct widen_each {
  T const* from;
  typename wide_of<T>::type* to;

  __device__ void operator()(std::size_t at) const { to[at] = element<T>::widen(from[at]); }
};

/// An element type without its type.
struct element_spec {
  std::size_t bytes;
  std::size_t wide_bytes;
  std::size_t parts;  ///< The scalars in one wide value.
  scalar judged;      ///< The type of those that the check reads.
  /// Of a user's type, whose values the check reads from a widened copy.
  void (*widen)(void const* from, void* to, std::size_t count);
};

template <class T>
element_spec spec_of() {
  using wide = typename wide_of<T>::type;
  using part = typename parts_of<wide>::type;
  static_assert((scalar_of<T>() != scalar::none || own_element<T>)&&std::is_arithmetic_v<part>,
                "tourney: a tensor holds a number, a boolean, or a type for which "
                "tourney::element has a widen; see docs/families.md");
  if constexpr (own_element<T>) {
    return {
        sizeof(T), sizeof(wide), sizeof(wide) / sizeof(part), scalar_of<part>(),
        [](void const* from, void* to, std::size_t count) {
          for_each_index(count, widen_each<T>{static_cast<T const*>(from), static_cast<wide*>(to)});
        }};
  } else {
    return {sizeof(T), sizeof(wide), 1, scalar_of<T>(), nullptr};
  }
}

}  // namespace detail

}  // namespace tourney
