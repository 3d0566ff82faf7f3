#pragma once

// A 64×64 tile of a state or of values. Registers hold it transposed, and shared memory as it lies
// in its tensor.

#include <tourney/family.cuh>

#include "kernels/hopper/fragments.cuh"
#include "kernels/hopper/warps.cuh"

TOURNEY_EMBED_SOURCE(gdn_fwd_h_state_source);

namespace gdn_fwd_h_kernel {

using namespace hopper;
using bf16 = __nv_bfloat16;

inline constexpr int side = 64;
inline constexpr int row_bytes = side * sizeof(bf16);
inline constexpr int step_bytes = 16 * row_bytes;
inline constexpr int state_bytes = side * row_bytes;

using accumulator = float[side / 2];
using operand = std::uint32_t[side / 16][4];

/// Where this lane points to move 16 rows of a tile, transposed, to or from its warp's fragments.
__device__ __forceinline__ char* fragment_row(char* tile, int step) {
  int const lane = lane_index();
  int const warp = threadIdx.x / warp_threads % 4;
  return tile + step * step_bytes +
         swizzled<row_bytes>(lane / 16 * 8 + lane % 8, 32 * warp + lane / 8 % 2 * 16);
}

__device__ __forceinline__ void round_state(operand& words, accumulator const& state) {
#pragma unroll
  for (int step = 0; step < side / 16; ++step) pack_columns<bf16>(words[step], state, step);
}

__device__ __forceinline__ void store_state(char* tile, operand const& words) {
#pragma unroll
  for (int step = 0; step < side / 16; ++step) {
    store_matrices<true>(fragment_row(tile, step), words[step]);
  }
}

__device__ __forceinline__ void load_state(accumulator& state, char* tile) {
#pragma unroll
  for (int step = 0; step < side / 16; ++step) {
    std::uint32_t words[4];
    load_matrices<true>(words, fragment_row(tile, step));
#pragma unroll
    for (int j = 0; j < 4; ++j) {
      state[8 * step + 2 * j] = __uint_as_float(words[j] << 16);
      state[8 * step + 2 * j + 1] = __uint_as_float(words[j] & 0xffff0000);
    }
  }
}

}  // namespace gdn_fwd_h_kernel
