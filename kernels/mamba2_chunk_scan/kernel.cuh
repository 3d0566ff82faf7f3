#pragma once

// The outputs of Mamba-2's chunks, each the sum of two products: decayed weights times x, from
// within the chunk, and C times the state that entered it.
//
// A block takes some rows of one chunk, a warpgroup for each 64, through several heads in turn.
// Everything is loaded as 64×64 tiles. Those of cb and C serve all heads, so they stay in shared
// memory and can be multicast to a cluster. Those of x and prev stream through a ring.

#include <tourney/family.cuh>

#include "kernels/common/exp2.cuh"
#include "kernels/hopper/bulk.cuh"
#include "kernels/hopper/cluster.cuh"
#include "kernels/hopper/fragments.cuh"
#include "kernels/hopper/ring.cuh"
#include "kernels/hopper/tma.cuh"
#include "kernels/hopper/warps.cuh"
#include "kernels/hopper/wgmma.cuh"

TOURNEY_EMBED_SOURCE(mamba2_chunk_scan_source);

namespace mamba2_chunk_scan_kernel {

using namespace hopper;
using common::fast_exp2;
using common::log2_e;

enum class prefetching { none, common, all };

struct variant {
  int rows = 128;
  bool state_first = false;
  bool tma_store = true;
};

struct options {
  int block_heads = 1;
  int cluster = 1;
  int slots = 4;
  prefetching prefetch = prefetching::none;
  bool wide_fetch = false;
  bool evict_first = false;
};

inline constexpr int chunk = 128;
inline constexpr int side = 64;  // Of a tile, and the head size.
inline constexpr int row_bytes = side * sizeof(__half);
inline constexpr int step_bytes = 16 * row_bytes;
inline constexpr int tile_bytes = side * row_bytes;
inline constexpr int max_block_heads = 4;
inline constexpr int max_slots = 12;
inline constexpr int max_depth = 12;  // Tiles along the state.

struct arguments {
  int steps, heads, state_size, chunks, depth;
  options chosen;
  __half const *dt, *da, *d;
  __half* out;
  __half const *cb, *x, *c, *prev;
};

struct maps {
  CUtensorMap cb, x, c, prev, out;
};

/// The start of shared memory. The tiles follow: output, cb, C, and the ring's slots.
struct alignas(1024) storage {
  float da[max_block_heads][chunk];  ///< Times log2(e).
  __half2 dt[max_block_heads][chunk / 2];
  __half d[max_block_heads];
  ring<max_slots> stream;
  mbarrier cb_full, c_full[max_depth];
};

constexpr int shared_bytes(int rows, int depth, int slots) {
  int const groups = rows / side;
  return sizeof(storage) + (groups + (groups + 1) + groups * depth + slots) * tile_bytes;
}

template <variant V>
struct block {
  static constexpr int groups = V.rows / side;
  static constexpr int threads = groups * warpgroup_threads + warp_threads;
  static constexpr int per_chunk = chunk / V.rows;
  static constexpr bool state_first = V.state_first;
  static constexpr bool stores_by_tma = V.tma_store;

  arguments const& args;
  maps const& map;
  storage& shared = dynamic_shared<storage>();
  int first_head = blockIdx.x * args.chosen.block_heads;
  int at_chunk = blockIdx.y / per_chunk;
  int top = blockIdx.y % per_chunk;  ///< The first row of tiles in the chunk.
  int batch = blockIdx.z;

  __device__ char* tile(int index) const {
    return reinterpret_cast<char*>(&shared + 1) + index * tile_bytes;
  }
  __device__ char* out_tile(int group) const { return tile(group); }
  __device__ char* cb_tile(int group, int column) const { return tile(groups + group + column); }
  __device__ char* c_tile(int group, int k) const {
    return tile(2 * groups + 1 + k * groups + group);
  }
  __device__ char* slot(ring_cursor at) const { return c_tile(at.stage, args.depth); }
  __device__ int chunk_index() const { return batch * args.chunks + at_chunk; }
};

/// The blocks of a chunk each ask L2 for a part of its inputs.
template <class Block>
__device__ __forceinline__ void prefetch_chunk(Block const& at) {
  auto const& args = at.args;
  auto const prefetch = [&](__half const* tensor, std::size_t row, int rows, int row_elements) {
    prefetch_part(tensor + row * row_elements, rows * row_elements * sizeof(__half),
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
  constexpr int pairs = chunk / 2;
  constexpr int heads_at_once = Block::groups * warpgroup_threads / pairs;
  auto const& args = at.args;
  int const pair = threadIdx.x % pairs;
#pragma unroll 1
  for (int i = threadIdx.x / pairs; i < args.chosen.block_heads; i += heads_at_once) {
    int const row = (at.batch * args.heads + at.first_head + i) * args.chunks + at.at_chunk;
    __half2 const da = __ldg(reinterpret_cast<__half2 const*>(args.da) + (row * pairs + pair));
    __half2 const dt = __ldg(reinterpret_cast<__half2 const*>(args.dt) + (row * pairs + pair));
    __half const d = __ldg(args.d + at.first_head + i);
    at.shared.da[i][2 * pair] = log2_e * __low2float(da);
    at.shared.da[i][2 * pair + 1] = log2_e * __high2float(da);
    at.shared.dt[i][pair] = dt;
    if (pair == 0) at.shared.d[i] = d;
  }
}

using accumulator = float[side / 2];
using operand = std::uint32_t[side / 16][4];

template <class To, class From>
__device__ __forceinline__ To as(From const& value) {
  To result;
  memcpy(static_cast<void*>(&result), &value, sizeof result);
  return result;
}

/// One warpgroup, with its 64 rows of the output.
template <class Block>
struct consumer {
  Block const& at;
  int group;
  int lane = lane_index();
  int warp = warp_index() % 4;
  int row = (at.top + group) * side + 16 * warp + lane / 4;  ///< In the chunk; the other is 8 on.
  ring_cursor cursor{at.args.chosen.slots};

  __device__ __forceinline__ char* fragment_row(char* tile, int step) const {
    return tile + swizzled<row_bytes>(16 * warp + lane % 16, 32 * step + lane / 16 * 16);
  }

  /// A tile of exp(dA_l - dA_s)·dt_s, for the block's head i.
  __device__ __forceinline__ void compute_decays(operand& weights, int i, int column) const {
    float const* da = at.shared.da[i];
#pragma unroll
    for (int eighth = 0; eighth < side / 8; ++eighth) {
      int const pair = column * side / 2 + 4 * eighth + lane % 4;
      float2 const from = reinterpret_cast<float2 const*>(da)[pair];
#pragma unroll
      for (int half = 0; half < 2; ++half) {
        float const to = da[row + 8 * half];
        __half2 const decay = __floats2half2_rn(fast_exp2(to - from.x), fast_exp2(to - from.y));
        weights[eighth / 2][eighth % 2 * 2 + half] =
            as<std::uint32_t>(decay * at.shared.dt[i][pair]);
      }
    }
    pin(weights);
  }

  /// Multiplies by cb. The tile on the diagonal also loses what lies above it, and gains D.
  __device__ __forceinline__ void apply_cb(operand& weights, int i, int column,
                                           bool on_diagonal) const {
    int const lead = row % side - lane % 4 * 2;
    __half2 const leads = __floats2half2_rn(lead, lead - 1);
    auto const d = as<std::uint32_t>(__half2half2(at.shared.d[i]));
#pragma unroll
    for (int step = 0; step < side / 16; ++step) {
      std::uint32_t cb[4];
      load_matrices(cb, fragment_row(at.cb_tile(group, column), step));
#pragma unroll
      for (int j = 0; j < 4; ++j) {
        __half2 const diagonal = __float2half2_rn(16 * step + j / 2 * 8 - j % 2 * 8);
        auto const added = as<__half2>(on_diagonal ? d & __heq2_mask(leads, diagonal) : 0);
        __half2 const weight = __hfma2(as<__half2>(weights[step][j]), as<__half2>(cb[j]), added);
        weights[step][j] = as<std::uint32_t>(weight);
        if (on_diagonal) weights[step][j] &= __hge2_mask(leads, diagonal);
      }
    }
    pin(weights);
  }

  __device__ __forceinline__ void release(ring_cursor used) const {
    if (lane == 0) at.shared.stream.release(used);
  }

  /// `Columns` is the number of tiles of cb up to the diagonal.
  template <int Columns>
  __device__ __forceinline__ void multiply_within(accumulator& sum, int i) {
    operand weights[Columns];
    ring_cursor used = cursor;
#pragma unroll
    for (int column = 0; column < Columns; ++column) compute_decays(weights[column], i, column);
    at.shared.cb_full.wait(0);
#pragma unroll
    for (int column = 0; column < Columns; ++column) {
      apply_cb(weights[column], i, column, column + 1 == Columns);
    }
#pragma unroll
    for (int column = 0; column < Columns; ++column, cursor.advance()) {
      auto const x = mn_major<row_bytes>(at.slot(cursor));
      at.shared.stream.wait_full(cursor);
      wgmma_fence();
#pragma unroll
      for (int step = 0; step < side / 16; ++step) {
        wgmma<__half>(sum, weights[column][step], x + step * step_bytes, column + step > 0);
      }
      wgmma_commit();
    }
    wgmma_wait<0>();
    pin(sum);
#pragma unroll
    for (int column = 0; column < Columns; ++column, used.advance()) release(used);
    if (Columns < Block::groups) {  // The last tile of x lies in these rows' future.
      at.shared.stream.wait_full(cursor);
      release(cursor);
      cursor.advance();
    }
  }

  __device__ __forceinline__ void multiply_entering(accumulator& sum) {
    ring_cursor previous = cursor;
#pragma unroll 1
    for (int k = 0; k < at.args.depth; ++k, cursor.advance()) {
      auto const c = k_major<row_bytes>(at.c_tile(group, k));
      auto const prev = k_major<row_bytes>(at.slot(cursor));
      at.shared.c_full[k].wait(0);
      at.shared.stream.wait_full(cursor);
      wgmma_fence();
#pragma unroll
      for (int step = 0; step < side / 16; ++step) {
        wgmma<__half>(sum, c + 32 * step, prev + 32 * step, k + step > 0);
      }
      wgmma_commit();
      wgmma_wait<1>();
      if (k > 0) release(previous);
      previous = cursor;
    }
    wgmma_wait<0>();
    pin(sum);
    release(previous);
  }

  /// Each warp stages and stores its own 16 rows.
  __device__ __forceinline__ void store(accumulator const& sum, int head) const {
    auto const& args = at.args;
    int const first_step = at.at_chunk * chunk + (at.top + group) * side + 16 * warp;
    char* const staged = at.out_tile(group) + warp * step_bytes;
    if constexpr (Block::stores_by_tma) tma_store_wait<0>();
    __syncwarp();
#pragma unroll
    for (int step = 0; step < side / 16; ++step) {
      std::uint32_t words[4];
      pack_columns<__half>(words, sum, step);
      store_matrices(fragment_row(at.out_tile(group), step), words);
    }
    if constexpr (Block::stores_by_tma) {
      fence_async_shared();
      __syncwarp();
      if (elect_one()) {
        tma_store(staged, at.map.out, {head * side, first_step, at.batch});
        tma_store_commit();
      }
    } else {
      __syncwarp();
#pragma unroll
      for (int pass = 0; pass < 4; ++pass) {
        int const line = 4 * pass + lane / 8;
        auto const values =
            *reinterpret_cast<uint4*>(staged + swizzled<row_bytes>(line, lane % 8 * 16));
        std::size_t const to = (at.batch * args.steps + first_step + line) * args.heads + head;
        if (first_step + line < args.steps) {
          reinterpret_cast<uint4*>(args.out + to * side)[lane % 8] = values;
        }
      }
    }
  }

  __device__ __forceinline__ void run() {
#pragma unroll 1
    for (int i = 0; i < at.args.chosen.block_heads; ++i) {
      accumulator within;
      accumulator entering;
      if (Block::state_first) multiply_entering(entering);
      if (at.top + group == 0) {
        multiply_within<1>(within, i);
      } else {
        multiply_within<2>(within, i);
      }
      float const decays[]{fast_exp2(at.shared.da[i][row]), fast_exp2(at.shared.da[i][row + 8])};
      if (!Block::state_first) multiply_entering(entering);
#pragma unroll
      for (int j = 0; j < side / 2; ++j) within[j] += decays[j / 2 % 2] * entering[j];
      store(within, at.first_head + i);
    }
    if constexpr (Block::stores_by_tma) tma_store_wait<0>();
  }
};

template <class Block>
__global__ void __launch_bounds__(Block::threads)
    scan(__grid_constant__ arguments const args, __grid_constant__ maps const map) {
  constexpr int start_barrier = 1;
  Block const at{args, map};
  auto& shared = at.shared;
  int const warp = warp_index();
  bool const clustered = args.chosen.cluster > 1;

  if (warp == 4 * Block::groups) {
    int const lane = lane_index();
    if (lane < max_slots) {
      shared.stream.full[lane].init(1);
      shared.stream.empty[lane].init(4 * Block::groups);
    }
    if (lane < max_depth) shared.c_full[lane].init(1);
    if (lane == 0) shared.cb_full.init(1);
    fence_barrier_init();
    __syncwarp();
    named_arrive(start_barrier, Block::threads);
    if (clustered) {
      cluster_arrive_relaxed();
      cluster_wait();
    }
    if (elect_one()) load_tiles(at);
  } else {
    if (clustered) cluster_arrive_relaxed();
#ifndef NO_PF
    if (warp == 2 && elect_one()) {
      prefetch_map(map.x);
      prefetch_map(map.c);
      prefetch_map(map.prev);
      if (Block::stores_by_tma) prefetch_map(map.out);
    }
#endif
    if (warp == 3 && args.chosen.prefetch != prefetching::none && elect_one()) prefetch_chunk(at);
    load_gates(at);
    named_sync(start_barrier, Block::threads);
    if (clustered) cluster_wait();
    consumer<Block>{at, warp / 4}.run();
  }
}

}  // namespace mamba2_chunk_scan_kernel
