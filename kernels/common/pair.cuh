#pragma once

#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <type_traits>

namespace common {

template <class T>
inline constexpr bool is_fp16 = std::is_same_v<T, __half>;
template <class T>
inline constexpr bool is_bf16 = std::is_same_v<T, __nv_bfloat16>;

/// Two elements of fp16 or bf16, in one register.
template <class T>
using pair_of = std::conditional_t<is_fp16<T>, __half2, __nv_bfloat162>;

template <class T>
__device__ __forceinline__ pair_of<T> round_pair(float low, float high) {
  if constexpr (is_fp16<T>) {
    return __floats2half2_rn(low, high);
  } else {
    static_assert(is_bf16<T>);
    return __floats2bfloat162_rn(low, high);
  }
}

}  // namespace common
