#pragma once

// The threads that move tiles by TMA: one for K, one for V, and one for the queries and the output.
// Each walks the cluster's items on its own, so that none waits for another's buffers.

#include <tourney/family.cuh>

#include "kernels/attention/warpgroups.cuh"
#include "kernels/attention_persistent/layout.cuh"
#include "kernels/hopper/cluster.cuh"

TOURNEY_EMBED_SOURCE(persistent_attention_producers_source);

namespace attention_kernel::persistent {

/// One pass of a cluster over tiles of keys. It goes backwards, so that only a warpgroup's first
/// tile needs a mask.
struct item {
  int stream;  ///< A head of K and V, counted through the batch.
  int first_tile;
  int tiles;
  int place;  ///< Among the stream's items.
};

/// Clusters take items in rounds, forwards and backwards by turns, which evens out lengths that
/// change steadily.
constexpr int position_of(int cluster, int clusters, int round) {
  return round * clusters + (round % 2 == 0 ? cluster : clusters - 1 - cluster);
}

/// The grid is the blocks of a cluster by the clusters.
__device__ __forceinline__ int position_in(int round) {
  return position_of(blockIdx.y, gridDim.y, round);
}

/// The blocks of a cluster take turns to load a tile for all.
template <class Tiling, bool Values, class Work>
__device__ __forceinline__ void stream_tiles(arguments const& args, Work const& work) {
  constexpr int panels = Values ? Tiling::value_panels : Tiling::panels;
  constexpr int stage_bytes = Values ? Tiling::value_bytes : Tiling::key_bytes;
  CUtensorMap const& map = Values ? args.values : args.keys;
  auto& ring = Values ? shared_at<control>(0)->values : shared_at<control>(0)->keys;
  int const first_stage = Values ? args.layout.values : args.layout.keys;
  int const cluster = args.chosen.cluster;
  auto const policy = hopper::make_policy(args.chosen.of_keys);
  hopper::ring_cursor at{Values ? args.chosen.value_stages : args.chosen.key_stages};

  for (int round = 0; position_in(round) < work.items; ++round) {
    item const pass = work.at(position_in(round));
    for (int tile = pass.first_tile; tile > pass.first_tile - pass.tiles; --tile, at.advance()) {
      hopper::mbarrier& arrived = ring.acquire(at, Tiling::key_bytes);
      if (((tile + Values) & (cluster - 1)) != blockIdx.x) continue;
#pragma unroll
      for (int panel = 0; panel < panels; ++panel) {
        constexpr bool transposed = Values && Tiling::is_fp8;
        int const box[] = {
            transposed ? 0 : panel * Tiling::panel_columns,
            transposed ? (tile * panels + panel) * Tiling::width : tile * Tiling::keys,
            pass.stream};
        char* const to =
            shared_at(first_stage + at.stage * stage_bytes + panel * stage_bytes / panels);
        if (cluster == 1) {
          hopper::tma_load(to, map, box, arrived, policy);
        } else {
          hopper::tma_multicast(to, map, box, arrived, (1 << cluster) - 1, policy);
        }
      }
    }
  }
  // The block must outlive the arrivals that other blocks send it.
  for (int left = cluster > 1 ? at.stages : 0; left > 0; --left, at.advance()) {
    ring.empty[at.stage].wait(at.parity ^ 1);
  }
}

/// Calls `copy(panel, box)` for each panel of a buffer's queries, or of their output.
template <class Tiling, class Copy>
__device__ __forceinline__ void for_each_query_panel(int buffer, Copy copy) {
#pragma unroll 1
  for (int warpgroup = 0; warpgroup < Tiling::knobs.warpgroups; ++warpgroup) {
    share const& part = shared_at<control>(0)->shares[buffer][warpgroup];
    if (part.tiles == 0) continue;
#pragma unroll
    for (int panel = 0; panel < Tiling::panels; ++panel) {
      int const box[] = {panel * Tiling::panel_columns, part.row, part.head};
      int const offset = panel * tile_queries * Tiling::row_bytes;
      copy(shared_at(Tiling::queries_at(buffer, warpgroup) + offset), box);
    }
  }
}

/// Hands each warpgroup its share of an item with the queries, and stores the output that comes
/// back in their place. Consumers thus spend no time on the schedule, or on global memory.
template <class Tiling, class Work>
__device__ __forceinline__ void exchange_queries(arguments const& args, Work const& work) {
  constexpr int warpgroups = Tiling::knobs.warpgroups;
  control& shared = *shared_at<control>(0);
  auto const policy = hopper::make_policy(args.chosen.of_queries);
  for (int round = 0;; ++round) {
    int const buffer = round % query_buffers;
    if (round >= query_buffers) {
      if (position_in(round - query_buffers) >= work.items) return;
      shared.queries.empty[buffer].wait((round / query_buffers - 1) % 2);
      if (work.stages_output()) {
        for_each_query_panel<Tiling>(buffer, [&](char const* panel, int const(&box)[3]) {
          hopper::tma_store(panel, args.out, box, policy);
        });
        hopper::tma_store_commit();
        hopper::tma_store_wait<0>();
      }
    }
    bool const is_item = position_in(round) < work.items;
    item const pass = is_item ? work.at(position_in(round)) : item{};
    int bytes = 0;
#pragma unroll 1
    for (int warpgroup = 0; warpgroup < warpgroups; ++warpgroup) {
      share const part =
          is_item ? work.share_of(pass, blockIdx.x * warpgroups + warpgroup) : share{};
      shared.shares[buffer][warpgroup] = part;
      if (part.tiles > 0) bytes += Tiling::query_bytes;
    }
    hopper::mbarrier& arrived = shared.queries.full[buffer];
    arrived.arrive_expecting(bytes);
    for_each_query_panel<Tiling>(buffer, [&](char* panel, int const(&box)[3]) {
      hopper::tma_load(panel, args.queries, box, arrived, policy);
    });
  }
}

}  // namespace attention_kernel::persistent
