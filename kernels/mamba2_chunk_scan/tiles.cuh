#pragma once

// The 64×64 tiles in which the Mamba-2 kernels take every matrix.

#include <tourney/family.cuh>
#include <type_traits>

#include "kernels/common/bits.cuh"
#include "kernels/common/exp2.cuh"
#include "kernels/common/pair.cuh"
#include "kernels/hopper/fragments.cuh"

TOURNEY_EMBED_SOURCE(mamba2_chunk_scan_tiles_source);

namespace mamba2_chunk_scan_kernel {

using namespace hopper;
using common::bits_as;
using common::fast_exp2;
using common::is_fp16;
using common::log2_e;
using common::pair_of;
using common::round_pair;

/// The type of dt and dA. dA is a running sum in an exponent, for which bf16 is too coarse.
template <class T>
using gate_of = std::conditional_t<is_fp16<T>, __half, float>;
template <class T>
using gate_pair_of = std::conditional_t<is_fp16<T>, __half2, float2>;

__device__ __forceinline__ float2 widen(__half2 pair) { return __half22float2(pair); }
__device__ __forceinline__ float2 widen(float2 pair) { return pair; }

inline constexpr int side = 64;
inline constexpr int row_bytes = side * 2;
inline constexpr int step_bytes = 16 * row_bytes;
inline constexpr int tile_bytes = side * row_bytes;

using accumulator = float[side / 2];
using operand = std::uint32_t[side / 16][4];

/// Where a lane points to move 16 columns of its warp's rows to or from fragments.
__device__ __forceinline__ char* fragment_row(char* tile, int step, int warp, int lane) {
  return tile + swizzled<row_bytes>(16 * warp + lane % 16, 32 * step + lane / 16 * 16);
}

/// Rounds a warp's rows of `sum` into a tile.
template <class T>
__device__ __forceinline__ void stage_rows(char* tile, accumulator const& sum, int warp, int lane) {
#pragma unroll
  for (int step = 0; step < side / 16; ++step) {
    std::uint32_t words[4];
    pack_columns<T>(words, sum, step);
    store_matrices(fragment_row(tile, step, warp, lane), words);
  }
}

}  // namespace mamba2_chunk_scan_kernel
