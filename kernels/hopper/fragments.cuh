#pragma once

// Moves 16-bit matrix fragments between registers and shared memory.

#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <type_traits>

#include "kernels/hopper/shared.cuh"

namespace hopper {

/// Rounds two floats to `T` (fp16 or bf16), in one word.
template <class T>
__device__ __forceinline__ std::uint32_t pack(float low, float high) {
  std::uint32_t word;
  if constexpr (std::is_same_v<T, __half>) {
    asm("cvt.rn.f16x2.f32 %0, %1, %2;" : "=r"(word) : "f"(high), "f"(low));
  } else {
    static_assert(std::is_same_v<T, __nv_bfloat16>);
    asm("cvt.rn.bf16x2.f32 %0, %1, %2;" : "=r"(word) : "f"(high), "f"(low));
  }
  return word;
}

/// Rounds columns 16 * `step` to 16 * `step` + 15 of an accumulator to `T`: an A operand for
/// wgmma, or the words for `store_matrices`.
template <class T, int Count>
__device__ __forceinline__ void pack_columns(std::uint32_t (&words)[4], float const (&d)[Count],
                                             int step) {
#pragma unroll
  for (int i = 0; i < 4; ++i) words[i] = pack<T>(d[8 * step + 2 * i], d[8 * step + 2 * i + 1]);
}

/// Loads four 8×8 matrices, one to a word. Lane l points at row l % 8 of matrix l / 8. For a 16×16
/// A operand, that is row l % 16 and column 8 * (l / 16).
template <bool Transposed = false>
__device__ __forceinline__ void load_matrices(std::uint32_t (&words)[4], void const* row) {
#define HOPPER_LOAD(modifier)                                                                 \
  asm volatile("ldmatrix.sync.aligned.m8n8.x4" modifier ".shared.b16 {%0, %1, %2, %3}, [%4];" \
               : "=r"(words[0]), "=r"(words[1]), "=r"(words[2]), "=r"(words[3])               \
               : "r"(shared_address(row))                                                     \
               : "memory")
  if constexpr (Transposed) {
    HOPPER_LOAD(".trans");
  } else {
    HOPPER_LOAD("");
  }
#undef HOPPER_LOAD
}

/// The inverse of `load_matrices`.
template <bool Transposed = false>
__device__ __forceinline__ void store_matrices(void* row, std::uint32_t const (&words)[4]) {
#define HOPPER_STORE(modifier)                                                              \
  asm volatile(HOPPER_PTX("stmatrix.sync.aligned.m8n8.x4" modifier                          \
                          ".shared.b16 [%0], {%1, %2, %3, %4};")::"r"(shared_address(row)), \
               "r"(words[0]), "r"(words[1]), "r"(words[2]), "r"(words[3])                   \
               : "memory")
  if constexpr (Transposed) {
    HOPPER_STORE(".trans");
  } else {
    HOPPER_STORE("");
  }
#undef HOPPER_STORE
}

}  // namespace hopper
