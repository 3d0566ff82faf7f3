#pragma once

// How a block of mamba2_chunk_scan gets its inputs.

#include <tourney/family.cuh>

#include "kernels/hopper/bulk.cuh"
#include "kernels/mamba2_chunk_scan/block.cuh"

TOURNEY_EMBED_SOURCE(mamba2_chunk_scan_loads_source);

namespace mamba2_chunk_scan_kernel {

/// The blocks of a chunk each ask L2 for a part of its inputs.
template <class Block>
__device__ __forceinline__ void prefetch_chunk(Block const& at) {
  auto const& args = at.args;
  auto const prefetch = [&](auto const* tensor, std::size_t row, int rows, int row_elements) {
    prefetch_part(tensor + row * row_elements, rows * row_elements * sizeof(*tensor),
                  blockIdx.x * Block::per_chunk + at.top, gridDim.x * Block::per_chunk);
  };
  int const step = at.batch * args.steps + at.at_chunk * chunk;
  int const steps = min(chunk, args.steps - at.at_chunk * chunk);
  prefetch(args.cb, at.chunk_index(), 1, chunk * chunk);
  prefetch(args.c, step, steps, args.state_size);
  if (args.chosen.prefetch != prefetching::all) return;
  prefetch(args.x, step, steps, args.heads * side);
  prefetch(args.prev, at.chunk_index(), 1, args.heads * side * args.state_size);
}

template <class Block>
__device__ __forceinline__ void load_tiles(Block const& at) {
  auto const& args = at.args;
  auto& shared = at.shared;
  auto const policy = make_policy(args.chosen.evict_first ? eviction::first : eviction::normal);
  int const first_step = at.at_chunk * chunk;
  ring_cursor cursor{args.chosen.slots};
  int turn = blockIdx.x;

  // The blocks of a cluster take turns.
  auto const load_common = [&](char* to, CUtensorMap const& map, int const(&box)[3],
                               mbarrier& full) {
    int const others = args.chosen.cluster - 1;
    if (others == 0) {
      tma_load(to, map, box, full);
    } else if ((turn++ & others) == 0) {
      tma_multicast(to, map, box, full, (2 << others) - 1);
    }
  };
  auto const load_streamed = [&](CUtensorMap const& map, int const(&box)[3]) {
    tma_load(at.slot(cursor), map, box, shared.stream.acquire(cursor, tile_bytes), policy);
    cursor.advance();
  };
  auto const load_within = [&](int head) {
    if (head == at.first_head) {
      shared.cb_full.arrive_expecting((2 * Block::groups - 1 + at.top) * tile_bytes);
#pragma unroll
      for (int group = 0; group < Block::groups; ++group) {
        for (int column = 0; column <= at.top + group; ++column) {
          load_common(at.cb_tile(group, column), at.map.cb,
                      {column * side, (at.top + group) * side, at.chunk_index()}, shared.cb_full);
        }
      }
    }
#pragma unroll 1
    for (int column = 0; column < at.top + Block::groups; ++column) {
      load_streamed(at.map.x, {head * side, first_step + column * side, at.batch});
    }
  };
  auto const load_entering = [&](int head) {
#pragma unroll 1
    for (int k = 0; k < args.depth; ++k) {
      if (head == at.first_head) {
        shared.c_full[k].arrive_expecting(Block::groups * tile_bytes);
#pragma unroll
        for (int group = 0; group < Block::groups; ++group) {
          load_common(at.c_tile(group, k), at.map.c,
                      {k * side, first_step + (at.top + group) * side, at.batch}, shared.c_full[k]);
        }
      }
      load_streamed(at.map.prev, {k * side, head * side, at.chunk_index()});
    }
  };

#pragma unroll 1
  for (int head = at.first_head; head < at.first_head + args.chosen.block_heads; ++head) {
    if (Block::state_first) load_entering(head);
    load_within(head);
    if (!Block::state_first) load_entering(head);
  }
}

/// By plain loads, which wait for no barrier or tensor map, so the decays are ready before cb is.
template <class Block>
__device__ __forceinline__ void load_gates(Block const& at) {
  using gate_pair = gate_pair_of<typename Block::element>;
  constexpr int pairs = chunk / 2;
  constexpr int heads_at_once = Block::groups * warpgroup_threads / pairs;
  auto const& args = at.args;
  int const pair = threadIdx.x % pairs;
#pragma unroll 1
  for (int i = threadIdx.x / pairs; i < args.chosen.block_heads; i += heads_at_once) {
    int const row = (at.batch * args.heads + at.first_head + i) * args.chunks + at.at_chunk;
    auto const da = __ldg(reinterpret_cast<gate_pair const*>(args.da) + (row * pairs + pair));
    auto const dt = __ldg(reinterpret_cast<gate_pair const*>(args.dt) + (row * pairs + pair));
    auto const d = __ldg(args.d + at.first_head + i);
    at.shared.da[i][2 * pair] = log2_e * widen(da).x;
    at.shared.da[i][2 * pair + 1] = log2_e * widen(da).y;
    at.shared.dt[i][pair] = dt;
    if (pair == 0) at.shared.d[i] = d;
  }
}

}  // namespace mamba2_chunk_scan_kernel
