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

#include "kernels/gdn_fwd_h/state.cuh"
#include "kernels/hopper/bulk.cuh"
#include "kernels/hopper/cluster.cuh"
#include "kernels/hopper/ring.cuh"
#include "kernels/hopper/tma.cuh"
#include "kernels/hopper/warps.cuh"
#include "kernels/hopper/wgmma.cuh"

TOURNEY_EMBED_SOURCE(gdn_fwd_h_source);

namespace gdn_fwd_h_kernel {

struct variant {
  int pieces = 2;
};

struct options {
  int cluster = 8;
  int skew = 4;
  int stages = 3;
  int prefetch = 0;
};

inline constexpr int chunk = 128;
inline constexpr int tile_bytes = chunk * row_bytes;
inline constexpr int tile_count = 13;
inline constexpr int max_stages = 4;
inline constexpr int max_cluster = 16;
inline constexpr int consumer_threads = 3 * warpgroup_threads;
inline constexpr int block_threads = consumer_threads + warp_threads;

/// The tiles that the stages of w and k leave for a segment.
constexpr int longest_segment(int stages) { return tile_count - 2 * stages; }
inline constexpr int max_segment = longest_segment(2);

struct arguments {
  int steps, heads, columns, chunks;
  options chosen;
  float const* g;
  std::uint8_t starts[max_cluster + 1];  ///< Where each segment starts in a lap, then its end.
  bf16 const *k, *w, *u;
  bf16* h;
};

struct maps {
  CUtensorMap k, w, u, h;
};

struct storage {
  /// Tile i holds u of the segment's chunk i, and then Q and P after it. The stages fill the end.
  alignas(1024) char tiles[tile_count][tile_bytes];
  char m_tile[state_bytes];
  float4 inbox[4][warpgroup_threads];
  uint4 scales[max_segment][chunk / 8];  ///< The diagonal of S, as bf16 in the order of fragments.
  float decays[max_segment];             ///< exp(g_last)
  ring<max_stages> w, k;
  ring<1> m;
  mbarrier u_full[max_segment];
  mbarrier inbox_full;

  __device__ char* w_tile(ring_cursor at) { return tiles[tile_count - 1 - 2 * at.stage]; }
  __device__ char* k_tile(ring_cursor at) { return tiles[tile_count - 2 - 2 * at.stage]; }
};
static_assert(sizeof(storage) <= max_shared_bytes);

enum role { makes_q, makes_p, makes_m, loads };
enum barrier_id { lap_barrier = 1, consumer_barrier, warpgroup_barriers };

/// A block's place in the problem, lap by lap. Nothing depends on a sequence's last chunk, so that
/// one, which may be partial, is in no segment.
struct segment {
  arguments const& args;
  maps const& map;
  int rank = cluster_rank();
  int slice = blockIdx.x / args.chosen.cluster;
  int head = blockIdx.y;
  int batch = blockIdx.z;
  int first = args.starts[rank];
  int length = min(args.starts[rank + 1] - first, args.chunks - 1 - first);
  int lap = 0;

  __device__ int first_step(int i) const { return batch * args.steps + (first + i) * chunk; }
  __device__ int state_row(int at_chunk) const {
    return ((batch * args.chunks + at_chunk) * args.heads + head) * side;
  }
  __device__ void next_lap() {
    first += args.starts[args.chosen.cluster];
    length = min(length, args.chunks - 1 - first);
    ++lap;
  }
};

/// The clusters of a batch read the same rows at about the same time, so each asks for a part.
__device__ __forceinline__ void prefetch_chunk(segment const& at, int i) {
  auto const& args = at.args;
  int const slices = gridDim.x / args.chosen.cluster;
  auto const prefetch = [&](bf16 const* tensor, int row_elements) {
    prefetch_part(tensor + std::size_t(at.first_step(i)) * row_elements,
                  chunk * row_elements * sizeof(bf16), at.head * slices + at.slice,
                  args.heads * slices);
  };
  prefetch(args.w, args.heads * side);
  prefetch(args.u, args.heads * args.columns);
  prefetch(args.k, args.heads * side);
}

__device__ __forceinline__ void load_segment(storage& shared, segment const& at,
                                             ring_cursor& cursor) {
  auto const& args = at.args;
  int prefetched = cursor.stages;
  if (at.first > 0) shared.inbox_full.arrive_expecting(state_bytes);
#pragma unroll 1
  for (int i = 0; i < at.length; ++i, cursor.advance()) {
    int const step = at.first_step(i);
    tma_load(shared.w_tile(cursor), at.map.w, {at.head * side, step},
             shared.w.acquire(cursor, tile_bytes));
    shared.u_full[i].arrive_expecting(tile_bytes);
    tma_load(shared.tiles[i], at.map.u, {at.slice * side, at.head, step}, shared.u_full[i]);
    tma_load(shared.k_tile(cursor), at.map.k, {at.head * side, step},
             shared.k.acquire(cursor, tile_bytes));
    if (i + 1 < cursor.stages) continue;
#pragma unroll 1
    while (prefetched < min(i + 1 + args.chosen.prefetch, at.length)) {
      prefetch_chunk(at, prefetched++);
    }
  }
}

__device__ __forceinline__ void write_zero_state(segment const& at) {
  int const column = at.slice * side + threadIdx.x % 8 * 8;
  if (column >= at.args.columns) return;
#pragma unroll
  for (int top = 0; top < side; top += warpgroup_threads / 8) {
    std::size_t const row = at.state_row(0) + top + threadIdx.x % warpgroup_threads / 8;
    *reinterpret_cast<uint4*>(at.args.h + row * at.args.columns + column) = {};
  }
}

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

/// Lanes of one warp share the work.
__device__ __forceinline__ void init_barriers(storage& shared) {
  constexpr int warps = warpgroup_threads / warp_threads;
  int const lane = lane_index();
  auto& stages = lane < max_stages ? shared.w : shared.k;
  if (lane < 2 * max_stages) {
    stages.full[lane % max_stages].init(1);
    stages.empty[lane % max_stages].init(lane < max_stages ? warps : 2 * warps);
  }
  if (lane < max_segment) shared.u_full[lane].init(1);
  if (lane == 0) {
    shared.m.full[0].init(warps);
    shared.m.empty[0].init(2 * warps);
    shared.inbox_full.init(1);
  }
  fence_barrier_init();
  __syncwarp();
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
#ifndef NO_PF
  if (threadIdx.x == warpgroup_threads) {
    prefetch_map(map.u);
    prefetch_map(map.k);
    prefetch_map(map.h);
  }
#endif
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
