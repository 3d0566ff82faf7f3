#pragma once

// A block of the scan in kernel.cuh: its segment of chunks, its shared memory, and the loads.

#include <tourney/family.cuh>

#include "kernels/gdn_fwd_h/state.cuh"
#include "kernels/hopper/bulk.cuh"
#include "kernels/hopper/cluster.cuh"
#include "kernels/hopper/ring.cuh"
#include "kernels/hopper/tma.cuh"
#include "kernels/hopper/warps.cuh"

TOURNEY_EMBED_SOURCE(gdn_fwd_h_segment_source);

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

}  // namespace gdn_fwd_h_kernel
