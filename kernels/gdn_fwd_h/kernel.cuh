#pragma once

// The chunk states of a gated delta net, as a scan along a cluster.
//
// With S = diag(exp(g_last - g_t)), a chunk maps the state h to exp(g_last)·h + M·h + kᵀ·S·u, where
// M = -kᵀ·S·w. Neither large product depends on h, and the map is affine. So a block can take a
// segment of chunks without knowing the h that enters it. One warpgroup makes each M, one runs the
// recurrence from zero, giving Q, and one runs it from the identity without u, giving P. The true
// states are then Q + P·h. The blocks of a cluster take consecutive segments and relay h, which
// costs each one small product. Sequences too long for shared memory go round in several laps.
//
// A cluster owns 64 columns of one head's state, which has 64 rows. All matrices are held
// transposed, so that each product's result is the next one's A operand and stays in registers.

#include <tourney/family.cuh>

#include "kernels/gdn_fwd_h/recurrence.cuh"

TOURNEY_EMBED_SOURCE(gdn_fwd_h_source);

namespace gdn_fwd_h_kernel {

__device__ __forceinline__ void write_zero_state(segment const& at) {
  int const column = at.slice * side + threadIdx.x % 8 * 8;
  if (column >= at.args.columns) return;
#pragma unroll
  for (int top = 0; top < side; top += warpgroup_threads / 8) {
    std::size_t const row = at.state_row(0) + top + threadIdx.x % warpgroup_threads / 8;
    *reinterpret_cast<uint4*>(at.args.h + row * at.args.columns + column) = {};
  }
}

__device__ __forceinline__ void write_state(storage& shared, segment const& at,
                                            operand const& words, int i, int warpgroup) {
  store_state(shared.tiles[i], words);
  fence_async_shared();
  named_sync(warpgroup_barriers + warpgroup, warpgroup_threads);
  if (threadIdx.x % warpgroup_threads == 0) {
    tma_store(shared.tiles[i], at.map.h, {at.slice * side, at.state_row(at.first + i + 1)});
    tma_store_commit();
  }
}

/// The state that enters the segment: zero, or what the previous block relays.
__device__ __forceinline__ void receive(operand& entering, storage& shared, segment const& at) {
  if (at.first > 0) shared.inbox_full.wait((at.lap + (at.rank == 0)) % 2);
#pragma unroll
  for (int step = 0; step < side / 16; ++step) {
    float4 received{};
    if (at.first > 0) received = shared.inbox[step][threadIdx.x % warpgroup_threads];
    memcpy(entering[step], &received, sizeof received);
  }
}

__device__ __forceinline__ void relay(operand const& words, storage& shared, segment const& at) {
  int const next = at.rank + 1 == at.args.chosen.cluster ? 0 : at.rank + 1;
#pragma unroll
  for (int step = 0; step < side / 16; ++step) {
    float4 sent;
    memcpy(&sent, words[step], sizeof sent);
    send(&shared.inbox[step][threadIdx.x], sent, shared.inbox_full, next);
  }
}

/// Finds and writes the segment's true states. The last comes first, since the next block waits
/// for it. The barrier frees the inbox for the next lap, and leaves the tensor cores to the relay.
__device__ __forceinline__ void finish_segment(storage& shared, segment const& at, int warpgroup) {
  accumulator state;
  operand entering;
  operand words;
  int i = at.length - 1 - warpgroup;
  if (warpgroup == makes_q) {
    load_state(state, shared.tiles[i]);
    named_sync(consumer_barrier, consumer_threads);
    receive(entering, shared, at);
    start_product(state, shared.tiles[i] + state_bytes, entering);
    named_sync(consumer_barrier, consumer_threads);
    finish_product(state, words);
    if (at.first + at.length < at.args.chunks - 1) relay(words, shared, at);
    write_state(shared, at, words, i, warpgroup);
    i -= 3;
  } else {
    named_sync(consumer_barrier, consumer_threads);
    receive(entering, shared, at);
    named_sync(consumer_barrier, consumer_threads);
  }
#pragma unroll 1
  for (; i >= 0; i -= 3) {
    load_state(state, shared.tiles[i]);
    start_product(state, shared.tiles[i] + state_bytes, entering);
    finish_product(state, words);
    write_state(shared, at, words, i, warpgroup);
  }
  tma_store_wait<0>();
}

template <int Pieces>
__global__ void __launch_bounds__(block_threads, 1)
    scan(__grid_constant__ arguments const args, __grid_constant__ maps const map) {
  auto& shared = dynamic_shared<storage>();
  int const warpgroup = warpgroup_index();
  segment at{args, map};
  cursors cursor{{args.chosen.stages}};

  if (warpgroup == loads) {
    init_barriers(shared);
    cluster_arrive_relaxed();
    for (; at.length > 0; at.next_lap()) {
      if (at.lap > 0) named_sync(lap_barrier, block_threads);
      if (elect_one()) load_segment(shared, at, cursor.keys);
      __syncwarp();
    }
    cluster_wait();
    return;
  }

  cluster_arrive_relaxed();
  if (threadIdx.x == warpgroup_threads) {
    prefetch_map(map.u);
    prefetch_map(map.k);
    prefetch_map(map.h);
  }
  if (warpgroup == makes_p && at.rank == 0) write_zero_state(at);
  for (; at.length > 0; at.next_lap()) {
    if (at.lap > 0) named_arrive(lap_barrier, block_threads);
    compute_scales(shared, at, warpgroup);
    if (at.lap == 0) cluster_wait();
    named_sync(consumer_barrier, consumer_threads);
    if (warpgroup == makes_m) {
      make_transitions<Pieces>(shared, at.length, cursor);
    } else if (warpgroup == makes_q) {
      run_recurrence<Pieces, makes_q>(shared, at, cursor);
    } else {
      run_recurrence<Pieces, makes_p>(shared, at, cursor);
    }
    finish_segment(shared, at, warpgroup);
  }
  if (at.lap == 0) cluster_wait();
}

}  // namespace gdn_fwd_h_kernel
