#pragma once

// The chunk states of a gated delta net, as a scan along a cluster.
//
// A chunk maps the state h to an affine function of it. So a block can take a segment of chunks
// without knowing the h that enters it: one warpgroup runs the recurrence from zero, giving Q, and
// another from the identity with u = 0, giving P. The true states are then Q + P·h. The blocks of a
// cluster take consecutive segments and relay h, which costs each of them one small product.
// Sequences too long for shared memory go round the cluster in several laps.
//
// A cluster owns 64 columns of one head's state. All matrices are held transposed, so that each
// product's result is the next one's A operand and stays in registers.

#include <tourney/family.cuh>

#include "kernels/hopper/bulk.cuh"
#include "kernels/hopper/cluster.cuh"
#include "kernels/hopper/fragments.cuh"
#include "kernels/hopper/ring.cuh"
#include "kernels/hopper/tma.cuh"
#include "kernels/hopper/warps.cuh"
#include "kernels/hopper/wgmma.cuh"

TOURNEY_EMBED_SOURCE(gdn_fwd_h_source);

namespace gdn_fwd_h_kernel {

using namespace hopper;
using bf16 = __nv_bfloat16;

struct variant {
  int pieces = 2;
};

struct options {
  int cluster = 8;
  int skew = 4;
  int stages = 3;
  int prefetch = 0;
  bool wide_fetch = false;
};

inline constexpr int chunk = 128;
inline constexpr int side = 64;  // The head size, and a cluster's columns of the state.
inline constexpr int row_bytes = side * sizeof(bf16);
inline constexpr int step_bytes = 16 * row_bytes;
inline constexpr int state_bytes = side * row_bytes;
inline constexpr int tile_bytes = chunk * row_bytes;
inline constexpr int tile_count = 13;
inline constexpr int max_stages = 4;
inline constexpr int max_cluster = 16;
inline constexpr int consumer_threads = 2 * warpgroup_threads;
inline constexpr int block_threads = consumer_threads + warp_threads;

/// The tiles that the stages of w and k leave for a segment.
constexpr int longest_segment(int stages) { return tile_count - 2 * stages; }
inline constexpr int max_segment = longest_segment(2) + 1;  // Even, for two warpgroups.

struct arguments {
  CUtensorMap k_map, w_map, u_map, h_map;
  bf16 const *k, *w, *u;
  float const* g;
  bf16* h;
  int steps, heads, columns, chunks;
  options chosen;
  int starts[max_cluster + 1];  ///< Where each block's segment starts in a lap, then the lap's end.
};

struct storage {
  /// Tile i holds u of the segment's chunk i, and then Q and P after it. The stages fill the end.
  alignas(1024) char tiles[tile_count][tile_bytes];
  float4 inbox[4][warpgroup_threads];
  float4 scales[max_segment][chunk / 4];  ///< exp(g_last - g_t), in the order of fragments.
  float decays[max_segment];              ///< exp(g_last)
  ring<max_stages> w, k;
  mbarrier u_full[max_segment];
  mbarrier inbox_full;

  __device__ char* w_tile(ring_cursor at) { return tiles[tile_count - 1 - 2 * at.stage]; }
  __device__ char* k_tile(ring_cursor at) { return tiles[tile_count - 2 - 2 * at.stage]; }
};
static_assert(sizeof(storage) <= max_shared_bytes);

enum barrier_id { lap_barrier = 1, consumer_barrier, warpgroup_barriers };

using accumulator = float[side / 2];
using operand = std::uint32_t[side / 16][4];

/// A block's place in the problem, lap by lap. Nothing depends on a sequence's last chunk, so that
/// one, which may be partial, is in no segment.
struct segment {
  arguments const& args;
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
    tma_load(shared.w_tile(cursor), args.w_map, {at.head * side, step},
             shared.w.acquire(cursor, tile_bytes));
    shared.u_full[i].arrive_expecting(tile_bytes);
    tma_load(shared.tiles[i], args.u_map, {at.slice * side, at.head, step}, shared.u_full[i]);
    tma_load(shared.k_tile(cursor), args.k_map, {at.head * side, step},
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
  for (int top = 0; top < side; top += consumer_threads / 8) {
    std::size_t const row = at.state_row(0) + top + threadIdx.x / 8;
    *reinterpret_cast<uint4*>(at.args.h + row * at.args.columns + column) = {};
  }
}

__device__ __forceinline__ void compute_scales(storage& shared, segment const& at, int warpgroup) {
  constexpr int rounds = max_segment / 2;
  int const t = threadIdx.x % chunk;
  std::size_t const heads = at.args.heads;
  float own[rounds];
  float last[rounds];
#pragma unroll
  for (int round = 0; round < rounds; ++round) {
    int const i = min(2 * round + warpgroup, at.length - 1);
    float const* g = at.args.g + at.first_step(i) * heads + at.head;
    own[round] = __ldg(g + t * heads);
    last[round] = __ldg(g + (chunk - 1) * heads);
  }
#pragma unroll
  for (int round = 0; round < rounds; ++round) {
    int const i = 2 * round + warpgroup;
    auto* scales = reinterpret_cast<float*>(shared.scales[i]);
    scales[t / 16 * 16 + t % 8 / 2 * 4 + t % 16 / 8 * 2 + t % 2] = __expf(last[round] - own[round]);
    if (t == 0) shared.decays[i] = __expf(last[round]);
  }
}

/// Where this lane points to move 16 rows of a tile, transposed, to or from its warp's fragments.
__device__ __forceinline__ char* fragment_row(char* tile, int step) {
  int const lane = lane_index();
  int const warp = threadIdx.x / warp_threads % 4;
  return tile + step * step_bytes +
         swizzled<row_bytes>(lane / 16 * 8 + lane % 8, 32 * warp + lane / 8 % 2 * 16);
}

__device__ __forceinline__ float2 unpack(std::uint32_t pair) {
  return {__uint_as_float(pair << 16), __uint_as_float(pair & 0xffff0000)};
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
      float2 const pair = unpack(words[j]);
      state[8 * step + 2 * j] = pair.x;
      state[8 * step + 2 * j + 1] = pair.y;
    }
  }
}

/// Readies a state for a chunk: rounds it for the product with w, and then decays it.
__device__ __forceinline__ void round_and_decay(operand& rounded, accumulator& state, float decay) {
  round_state(rounded, state);
#pragma unroll
  for (float& value : state) value *= decay;
}

/// Takes a readied state across chunk i. One piece of the chunk's steps is scaled while the tensor
/// cores work on another.
template <int Pieces>
__device__ __forceinline__ void cross_chunk(storage& shared, accumulator& state, operand& rounded,
                                            int i, int lap, ring_cursor cursor, bool has_u) {
  constexpr int piece_steps = chunk / Pieces / 16;
  float recalled[Pieces][8 * piece_steps];
  std::uint32_t v[Pieces][piece_steps][4] = {};
  auto const w = k_major<row_bytes>(shared.w_tile(cursor));
  auto const k = mn_major<row_bytes>(shared.k_tile(cursor));

  pin(state);
  pin(rounded);
  shared.w.wait_full(cursor);
  wgmma_fence();
#pragma unroll
  for (int piece = 0; piece < Pieces; ++piece) {
#pragma unroll
    for (int step = 0; step < side / 16; ++step) {
      wgmma<bf16>(recalled[piece], rounded[step],
                  w + (piece * piece_steps * step_bytes + 32 * step), step > 0);
    }
    wgmma_commit();
  }

  shared.u_full[i].wait(lap % 2);
#pragma unroll
  for (int piece = 0; piece < Pieces; ++piece) {
#pragma unroll
    for (int step = 0; step < piece_steps; ++step) {
      int const at = piece * piece_steps + step;
      if (has_u) load_matrices<true>(v[piece][step], fragment_row(shared.tiles[i], at));
    }
    wgmma_wait<Pieces - 1>();
    pin(recalled[piece]);
#pragma unroll
    for (int step = 0; step < piece_steps; ++step) {
      float4 const scale = shared.scales[i][4 * (piece * piece_steps + step) + lane_index() % 4];
#pragma unroll
      for (int j = 0; j < 4; ++j) {
        float2 const u = unpack(v[piece][step][j]);
        float const* wh = recalled[piece] + 8 * step + 2 * j;
        v[piece][step][j] = pack<bf16>((u.x - wh[0]) * (j < 2 ? scale.x : scale.z),
                                       (u.y - wh[1]) * (j < 2 ? scale.y : scale.w));
      }
    }
    pin(v[piece]);
    if (piece == 0) shared.k.wait_full(cursor);
    wgmma_fence();
#pragma unroll
    for (int step = 0; step < piece_steps; ++step) {
      wgmma<bf16>(state, v[piece][step], k + (piece * piece_steps + step) * step_bytes);
    }
    wgmma_commit();
  }
  if (lane_index() == 0) shared.w.release(cursor);
  float const next_decay = shared.decays[i + 1];
  wgmma_wait<0>();
  pin(state);
  if (lane_index() == 0) shared.k.release(cursor);
  round_and_decay(rounded, state, next_decay);
}

/// Turns Q after chunk i into the true state: adds P times the state that entered the segment.
__device__ __forceinline__ void add_entering(storage& shared, accumulator& state, operand& entering,
                                             int i) {
  auto const p = k_major<row_bytes>(shared.tiles[i] + state_bytes);
  pin(state);
  pin(entering);
  wgmma_fence();
#pragma unroll
  for (int step = 0; step < side / 16; ++step) wgmma<bf16>(state, entering[step], p + 32 * step);
  wgmma_commit();
  wgmma_wait<0>();
  pin(state);
}

__device__ __forceinline__ void write_state(storage& shared, segment const& at,
                                            operand const& words, int i, int warpgroup) {
  store_state(shared.tiles[i], words);
  fence_async_shared();
  named_sync(warpgroup_barriers + warpgroup, warpgroup_threads);
  if (threadIdx.x % warpgroup_threads == 0) {
    tma_store(shared.tiles[i], at.args.h_map, {at.slice * side, at.state_row(at.first + i + 1)});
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
  int const last = at.length - 1;
  accumulator state;
  operand entering;
  operand words;
  if (warpgroup == 0) {
    load_state(state, shared.tiles[last]);
    receive(entering, shared, at);
    add_entering(shared, state, entering, last);
    round_state(words, state);
    named_sync(consumer_barrier, consumer_threads);
    if (at.first + at.length < at.args.chunks - 1) relay(words, shared, at);
    write_state(shared, at, words, last, warpgroup);
  } else {
    receive(entering, shared, at);
    named_sync(consumer_barrier, consumer_threads);
  }
#pragma unroll 1
  for (int i = last - 2 + warpgroup; i >= 0; i -= 2) {
    load_state(state, shared.tiles[i]);
    add_entering(shared, state, entering, i);
    round_state(words, state);
    write_state(shared, at, words, i, warpgroup);
  }
  tma_store_wait<0>();
}

/// Warpgroup 0 computes Q and warpgroup 1 computes P, by the same code.
template <int Pieces>
__device__ __forceinline__ void scan_segment(storage& shared, segment const& at,
                                             ring_cursor& cursor, int warpgroup) {
  accumulator state;
  operand rounded;
  int const diagonal =
      threadIdx.x % warpgroup_threads / warp_threads * 16 + lane_index() / 4 - lane_index() % 4 * 2;
#pragma unroll
  for (int j = 0; j < side / 2; ++j) {
    state[j] = warpgroup == 1 && diagonal == j / 4 * 8 + j % 2 - j / 2 % 2 * 8 ? 1.0F : 0.0F;
  }
  compute_scales(shared, at, warpgroup);
  if (at.lap == 0) cluster_wait();
  named_sync(consumer_barrier, consumer_threads);
  round_and_decay(rounded, state, shared.decays[0]);

#pragma unroll 1
  for (int i = 0; i < at.length; ++i, cursor.advance()) {
    cross_chunk<Pieces>(shared, state, rounded, i, at.lap, cursor, warpgroup == 0);
    // A warp releases w only after it has read u, which is overwritten now.
    shared.w.empty[cursor.stage].wait(cursor.parity);
    store_state(shared.tiles[i] + warpgroup * state_bytes, rounded);
  }
  fence_async_shared();
  named_sync(consumer_barrier, consumer_threads);
  finish_segment(shared, at, warpgroup);
}

template <int Pieces>
__global__ void __launch_bounds__(block_threads, 1) scan(__grid_constant__ arguments const args) {
  auto& shared = dynamic_shared<storage>();
  int const warpgroup = warpgroup_index();
  segment at{args};
  ring_cursor cursor{args.chosen.stages};

  if (warpgroup == 2) {
    if (elect_one()) {
      prefetch_map(args.w_map);
      prefetch_map(args.u_map);
      prefetch_map(args.k_map);
      prefetch_map(args.h_map);
      shared.w.init(consumer_threads / warp_threads);
      shared.k.init(consumer_threads / warp_threads);
      for (auto& full : shared.u_full) full.init(1);
      shared.inbox_full.init(1);
      fence_barrier_init();
    }
    cluster_arrive_relaxed();
    for (; at.length > 0; at.next_lap()) {
      if (at.lap > 0) named_sync(lap_barrier, block_threads);
      if (elect_one()) load_segment(shared, at, cursor);
      __syncwarp();
    }
    cluster_wait();
  } else {
    cluster_arrive_relaxed();
    if (at.rank == 0) write_zero_state(at);
    for (; at.length > 0; at.next_lap()) {
      if (at.lap > 0) named_arrive(lap_barrier, block_threads);
      scan_segment<Pieces>(shared, at, cursor, warpgroup);
    }
    if (at.lap == 0) cluster_wait();
  }
}

}  // namespace gdn_fwd_h_kernel
