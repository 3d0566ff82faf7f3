#pragma once

// softmax(Q·Kᵀ/√D)·V in one pass over the keys, for fp16 and e4m3.
//
// A block works on one head, of size up to 64. Producer warps stream tiles of K and V into shared
// memory by TMA, and consumer warpgroups each take 64 queries through them. At this head size the
// softmax takes as long as the products.

#include <tourney/family.cuh>

#include "kernels/attention/consumer.cuh"

TOURNEY_EMBED_SOURCE(attention_kernel_source);

namespace attention_kernel {

/// One thread feeds each split. The blocks of a cluster take turns to load a tile for all.
template <class Tiling>
__device__ __forceinline__ void produce(arguments const& args, int split) {
  options const& o = args.chosen;
  assignment<Tiling> const work(args, split);
  split_barriers& arrived = shared_at<barriers>(0)->splits[split];
  auto const load = [&]<int Rank>(int to, CUtensorMap const& map, int const(&at)[Rank],
                                  hopper::mbarrier& barrier) {
    if (o.cluster == 1) {
      hopper::tma_load(shared_at(to), map, at, barrier);
    } else {
      hopper::tma_multicast(shared_at(to), map, at, barrier, (1 << o.cluster) - 1);
    }
  };

  int const head = blockIdx.y;
  hopper::ring_cursor at{o.stages};
  int loader = split;
  for (int tile = 0; tile < work.cluster_tiles; tile += args.groups) {
    for (int key = work.first_key; key >= 0; key -= o.key_splits * Tiling::keys, at.advance()) {
      hopper::mbarrier& keys = arrived.keys.acquire(at, Tiling::key_bytes);
      hopper::mbarrier& values = arrived.values[at.stage];
      values.arrive_expecting(Tiling::key_bytes);
      if ((loader++ & (o.cluster - 1)) != hopper::cluster_rank()) continue;
      int const k = work.first_stage + at.stage * Tiling::stage_bytes;
      int const v = k + Tiling::key_bytes;
      if constexpr (Tiling::is_fp8) {
        load(k, args.maps[arguments::k], {0, 0, 0, 0, head * (args.length / 16) + key / 16}, keys);
#pragma unroll
        for (int panel = 0; panel < Tiling::keys / Tiling::panel; ++panel) {
          load(v + panel * Tiling::panel_bytes, args.maps[arguments::v],
               {key + panel * Tiling::panel, 0, head}, values);
        }
      } else {
        load(k, args.maps[arguments::k], {0, key, head}, keys);
        load(v, args.maps[arguments::v], {0, key, head}, values);
      }
    }
  }
  // The block must outlive the arrivals that other blocks send it.
  for (int left = o.cluster > 1 ? o.stages : 0; left > 0; --left, at.advance()) {
    arrived.keys.empty[at.stage].wait(at.parity ^ 1);
  }
}

/// Writes the columns of ones that follow V.
template <class Tiling>
__device__ __forceinline__ void fill_ones(arguments const& args) {
  constexpr std::uint32_t ones = Tiling::is_fp8 ? 0x38383838 : 0x3c003c00;
  constexpr int chunks = Tiling::is_fp8 ? 8 * Tiling::panel / 16 : Tiling::row_bytes;
  constexpr int panels = Tiling::keys / Tiling::panel;
  int const places = Tiling::is_fp8 ? args.chosen.key_splits * args.chosen.stages * panels : 1;
#pragma unroll 1
  for (int at = threadIdx.x; at < places * chunks; at += Tiling::threads) {
    int start = args.layout.ones;
    if constexpr (Tiling::is_fp8) {
      int const place = at / chunks;
      start = args.layout.stages + place / panels * Tiling::stage_bytes + Tiling::key_bytes +
              place % panels * Tiling::panel_bytes + tile_width * Tiling::panel;
    }
    shared_at<uint4>(start)[at % chunks] = {ones, ones, ones, ones};
  }
  hopper::fence_async_shared();
}

template <class Tiling>
__global__ __launch_bounds__(Tiling::threads,
                             1) void attend(__grid_constant__ arguments const args) {
  constexpr variant knobs = Tiling::knobs;
  options const& o = args.chosen;
  int const warp = hopper::warp_index();
  int const split = warp - knobs.warpgroups * warpgroup_warps;  // Negative in consumers.
  if (split >= 0 && hopper::elect_one()) {
    if (split < 3) hopper::prefetch_map(args.maps[split]);
    barriers& all = *shared_at<barriers>(0);
    int const readers = args.groups * warpgroup_warps * o.cluster;
    all.queries[split].init(1);
    all.splits[split].keys.init(readers);
    for (hopper::mbarrier& values : all.splits[split].values) values.init(1);
    hopper::fence_barrier_init();
  }
  if constexpr (knobs.tensor_sums) fill_ones<Tiling>(args);
  __syncthreads();
  if (o.cluster > 1) {
    hopper::cluster_arrive_relaxed();
    hopper::cluster_wait();
  }

  if (split >= 0) {
    hopper::shrink_registers<knobs.warpgroups == 2 ? 24 : 32>();
    if (split < o.key_splits && hopper::elect_one()) produce<Tiling>(args, split);
  } else {
    hopper::grow_registers<consumer_registers(knobs)>();
    consumer<Tiling>(args, warp).run();
  }
}

inline constexpr tourney::source_files sources{
    attention_kernel_source,         attention_layout_source,    attention_consumer_source,
    attention_partial_result_source, attention_window_source,    attention_totals_source,
    attention_weights_source,        attention_warpgroups_source};

}  // namespace attention_kernel
