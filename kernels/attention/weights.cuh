#pragma once

// How a tile of scores, in the registers of a warpgroup, becomes the weights that multiply V.

#include <cstdint>
#include <tourney/family.cuh>
#include <type_traits>

#include "kernels/common/exp2.cuh"
#include "kernels/common/pair.cuh"
#include "kernels/hopper/fragments.cuh"
#include "kernels/hopper/wgmma.cuh"

TOURNEY_EMBED_SOURCE(attention_weights_source);

namespace attention_kernel {

using common::fast_exp2;
using fp16 = __half;
using bf16 = __nv_bfloat16;
using fp8 = __nv_fp8_e4m3;

inline constexpr int tile_queries = 64;
inline constexpr int warpgroup_warps = 4;
inline constexpr int warp_queries = tile_queries / warpgroup_warps;
inline constexpr int step_bytes = 32;  ///< Of the inner dimension, in one wgmma.

/// What every kernel's `Tiling` says of a tile: 64 queries by `Keys`, for heads of up to `Width`.
template <class T, int Keys, int Width, bool LinearExp2>
struct tile_format {
  using element = T;
  static constexpr bool is_fp8 = std::is_same_v<T, fp8>;
  static constexpr int keys = Keys;
  static constexpr int width = Width;
  static constexpr int score_steps = width * sizeof(T) / step_bytes;
  static constexpr int value_steps = keys * sizeof(T) / step_bytes;

  /// A score becomes an exponent x, and its weight is 2^(x / unit) times a constant.
  static constexpr bool linear = is_fp8 && LinearExp2;
  static constexpr float unit = linear ? 8 * 0x1p-24F : 1;

  using scores = float[keys / 2];
  using weights = std::uint32_t[value_steps][4];
};

/// Which of a thread's two rows holds element `at` of an accumulator.
constexpr int row_of(int at) { return at / 2 % 2; }

template <class T = fp16>
__device__ __forceinline__ common::pair_of<T> as_halves(std::uint32_t word) {
  return reinterpret_cast<common::pair_of<T>&>(word);
}

__device__ __forceinline__ std::uint32_t as_word(__half2 halves) {
  return reinterpret_cast<std::uint32_t&>(halves);
}

/// 2^x for two x of at most 7, without the special function unit: a cubic in x − n, times 2^n.
__device__ __forceinline__ std::uint32_t exp2_polynomial(float low, float high) {
  auto const both = [](float value) { return __float2half2_rn(value); };
  constexpr float lift = 256;  // Moved from the cubic to 2^n, so that n reaches the subnormals.
  __half2 const x = __hmax2_nan(__floats2half2_rn(low, high), both(-23));
  __half2 const rounded =
      x + both(1024 + 23);  // Its low bits are the exponent field of lift · 2^n.
  __half2 const f = x - (rounded - both(1024 + 23));
  __half2 cubic = __hfma2(f, both(0.05501F / lift), both(0.24221F / lift));
  cubic = __hfma2(f, __hfma2(f, cubic, both(0.69328F / lift)), both(1 / lift));
  return as_word(cubic * as_halves((as_word(rounded) - 0x64006400U) << 10));
}

/// Rounds two exponents to whole multiples of 2^-24, none below zero. An e4m3 byte grows by 8 with
/// each doubling, so such a number, read as e4m3, is 2^x interpolated between powers of two
/// (Schraudolph, 1999). That holds only for e4m3's normal numbers: see `bend_subnormals`.
__device__ __forceinline__ std::uint32_t exp2_linear(float low, float high) {
  std::uint32_t subnormals;
  asm("cvt.rn.relu.f16x2.f32 %0, %1, %2;" : "=r"(subnormals) : "f"(high), "f"(low));
  return subnormals;
}

/// Below a byte of 8, e4m3 is linear, and `exp2_linear` would lose the last four doublings of its
/// range. This makes such exponents into the bytes that they should have.
template <class Tiling>
__device__ __forceinline__ void bend_subnormals(typename Tiling::scores& exponents) {
  constexpr float excess = 0.0575F;  // log₂ of the mean of an interpolated power over a true one.
#pragma unroll
  for (float& x : exponents) {
    if (x < Tiling::unit) x = Tiling::unit * fast_exp2(fmaf(x, 1 / Tiling::unit, excess - 1));
  }
}

__device__ __forceinline__ std::uint32_t pack_fp8(float low, float high) {
  return __nv_cvt_float2_to_fp8x2({low, high}, __NV_SATFINITE, __NV_E4M3);
}

/// Turns exponents into weights, laid out as wgmma's A operand. For fp8 that wants four adjacent
/// keys in a thread, where the scores have two and two: TMA has reordered K's rows to suit.
template <class Tiling>
__device__ __forceinline__ void exponentiate(typename Tiling::weights& weights,
                                             typename Tiling::scores const& exponents) {
#pragma unroll
  for (int at = 0; at < 4 * Tiling::value_steps; ++at) {
    std::uint32_t& word = weights[at / 4][at % 4];
    float const* const x = exponents + (Tiling::is_fp8 ? at / 2 * 8 + at % 2 * 2 : 2 * at);
    constexpr int eighths = Tiling::polynomial_eighths;
    if constexpr (Tiling::linear) {
      word = __byte_perm(exp2_linear(x[0], x[1]), exp2_linear(x[4], x[5]), 0x6420);
    } else if constexpr (Tiling::is_fp8) {
      word = pack_fp8(fast_exp2(x[0]), fast_exp2(x[1])) | pack_fp8(fast_exp2(x[4]), fast_exp2(x[5]))
                                                              << 16;
    } else if ((at + at / 8) * eighths % 8 < eighths) {
      word = exp2_polynomial(x[0], x[1]);
    } else {
      word = hopper::pack<typename Tiling::element>(fast_exp2(x[0]), fast_exp2(x[1]));
    }
  }
}

/// Adds up a thread's weights of one row, pairwise so that small ones are not rounded away.
template <class T, int Steps>
__device__ __forceinline__ common::pair_of<T> add_weights(std::uint32_t const (*weights)[4],
                                                          int row) {
  if constexpr (Steps == 1) {
    return as_halves<T>(weights[0][row]) + as_halves<T>(weights[0][row + 2]);
  } else {
    return add_weights<T, Steps / 2>(weights, row) +
           add_weights<T, Steps - Steps / 2>(weights + Steps / 2, row);
  }
}

template <class Tiling>
__device__ __forceinline__ float sum_of_row(typename Tiling::weights const& weights, int row) {
  auto const pair = add_weights<typename Tiling::element, Tiling::value_steps>(weights, row);
  return __low2float(pair) + __high2float(pair);
}

}  // namespace attention_kernel
