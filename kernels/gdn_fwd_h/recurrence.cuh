#pragma once

// M, Q and P of one segment, none of which needs the state that enters it. See kernel.cuh.

#include <tourney/family.cuh>

#include "kernels/gdn_fwd_h/segment.cuh"
#include "kernels/hopper/wgmma.cuh"

TOURNEY_EMBED_SOURCE(gdn_fwd_h_recurrence_source);

namespace gdn_fwd_h_kernel {

__device__ __forceinline__ void compute_scales(storage& shared, segment const& at, int warpgroup) {
  constexpr int rounds = max_segment / 3;
  int const t = threadIdx.x % chunk;
  int const heads = at.args.heads;
  float own[rounds];
  float last[rounds];
#pragma unroll
  for (int round = 0; round < rounds; ++round) {
    int const row = at.first_step(min(3 * round + warpgroup, at.length - 1));
    own[round] = __ldg(at.args.g + ((row + t) * heads + at.head));
    last[round] = __ldg(at.args.g + ((row + chunk - 1) * heads + at.head));
  }
#pragma unroll
  for (int round = 0; round < rounds; ++round) {
    int const i = 3 * round + warpgroup;
    auto* scales = reinterpret_cast<bf16*>(shared.scales[i]);
    scales[t / 32 * 32 + t % 8 / 2 * 8 + t % 32 / 8 * 2 + t % 2] = __expf(last[round] - own[round]);
    if (t == 0) shared.decays[i] = __expf(last[round]);
  }
}

template <int Capacity>
__device__ __forceinline__ void release_for_warp(ring<Capacity>& stages, ring_cursor cursor) {
  __syncwarp();
  if (lane_index() == 0) stages.release(cursor);
}

/// For chunk i, sets `sum` to M or adds kᵀ·S·u to it. One piece of the chunk's steps is loaded and
/// scaled while the tensor cores work on another.
template <int Pieces, role Role>
__device__ __forceinline__ void multiply_by_keys(accumulator& sum, storage& shared, int i,
                                                 ring_cursor cursor) {
  constexpr int steps = chunk / 16;
  char* const tile = Role == makes_m ? shared.w_tile(cursor) : shared.tiles[i];
  auto const k = mn_major<row_bytes>(shared.k_tile(cursor));
  std::uint32_t scales[steps][2];
  std::uint32_t scaled[steps][4];
#pragma unroll
  for (int step = 0; step < steps; step += 2) {
    uint4 const words = shared.scales[i][2 * step + lane_index() % 4];
    memcpy(scales + step, &words, sizeof words);
  }
#pragma unroll
  for (int start = 0; start < steps; start += steps / Pieces) {
    int const end = start + steps / Pieces;
#pragma unroll
    for (int step = start; step < end; ++step) {
      load_matrices<true>(scaled[step], fragment_row(tile, step));
    }
#pragma unroll
    for (int step = start; step < end; ++step) {
#pragma unroll
      for (int j = 0; j < 4; ++j) {
        std::uint32_t const scale = scales[step][j / 2] ^ (Role == makes_m ? 0x80008000 : 0);
        asm(HOPPER_PTX("mul.rn.bf16x2 %0, %0, %1;") : "+r"(scaled[step][j]) : "r"(scale));
      }
      pin(scaled[step]);
    }
    if (Role == makes_m && end == steps) release_for_warp(shared.w, cursor);
    if (start == 0) shared.k.wait_full(cursor);
    wgmma_fence();
#pragma unroll
    for (int step = start; step < end; ++step) {
      wgmma<bf16>(sum, scaled[step], k + step * step_bytes, Role != makes_m || step > 0);
    }
    wgmma_commit();
  }
  wgmma_wait<0>();
  pin(sum);
  release_for_warp(shared.k, cursor);
}

/// Starts adding `matrix` times `rounded` to `state`.
__device__ __forceinline__ void start_product(accumulator& state, char const* matrix,
                                              operand& rounded) {
  auto const b = k_major<row_bytes>(matrix);
  pin(state);
  pin(rounded);
  wgmma_fence();
#pragma unroll
  for (int step = 0; step < side / 16; ++step) wgmma<bf16>(state, rounded[step], b + 32 * step);
  wgmma_commit();
}

__device__ __forceinline__ void finish_product(accumulator& state, operand& rounded) {
  wgmma_wait<0>();
  pin(state);
  round_state(rounded, state);
}

/// A consumer's place in the rings.
struct cursors {
  ring_cursor keys;
  ring_cursor m{1};

  __device__ void advance() {
    keys.advance();
    m.advance();
  }
};

template <int Pieces>
__device__ __forceinline__ void make_transitions(storage& shared, int length, cursors& cursor) {
#pragma unroll 1
  for (int i = 0; i < length; ++i, cursor.advance()) {
    accumulator m;
    operand rounded;
    shared.w.wait_full(cursor.keys);
    multiply_by_keys<Pieces, makes_m>(m, shared, i, cursor.keys);
    round_state(rounded, m);
    shared.m.empty[0].wait(cursor.m.parity ^ 1);
    store_state(shared.m_tile, rounded);
    fence_async_shared();
    __syncwarp();
    if (lane_index() == 0) shared.m.full[0].arrive();
  }
}

/// Leaves Q or P after each chunk in that chunk's tile. The decay acts on the unrounded state.
template <int Pieces, role Role>
__device__ __forceinline__ void run_recurrence(storage& shared, segment const& at,
                                               cursors& cursor) {
  accumulator state;
  operand rounded;
  int const diagonal =
      threadIdx.x % warpgroup_threads / warp_threads * 16 + lane_index() / 4 - lane_index() % 4 * 2;
#pragma unroll
  for (int j = 0; j < side / 2; ++j) {
    state[j] = Role == makes_p && diagonal == j / 4 * 8 + j % 2 - j / 2 % 2 * 8 ? 1.0F : 0.0F;
  }
  round_state(rounded, state);

#pragma unroll 1
  for (int i = 0; i < at.length; ++i, cursor.advance()) {
    float const decay = shared.decays[i];
#pragma unroll
    for (float& value : state) value *= decay;
    pin(state);
    if constexpr (Role == makes_q) {
      shared.u_full[i].wait(at.lap % 2);
      multiply_by_keys<Pieces, Role>(state, shared, i, cursor.keys);
    }
    shared.m.wait_full(cursor.m);
    start_product(state, shared.m_tile, rounded);
    finish_product(state, rounded);
    release_for_warp(shared.m, cursor.m);
    // Each warp of Q overwrites the columns of u that it read itself, but P must wait for them.
    if constexpr (Role == makes_p) shared.m.empty[0].wait(cursor.m.parity);
    store_state(shared.tiles[i] + (Role == makes_p ? state_bytes : 0), rounded);
  }
  if constexpr (Role == makes_p) fence_async_shared();
}

}  // namespace gdn_fwd_h_kernel
