#pragma once

// The outputs of Mamba-2's chunks, each the sum of two products: decayed weights times x, from
// within the chunk, and C times the state that entered it.
//
// A block takes some rows of one chunk, a warpgroup for each 64, through several heads in turn.
// Everything is loaded as 64×64 tiles. Those of cb and C serve all heads, so they stay in shared
// memory and can be multicast to a cluster. Those of x and prev stream through a ring.

#include <tourney/family.cuh>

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
  CUtensorMap cb_map, x_map, c_map, prev_map, out_map;
  __half const *cb, *x, *dt, *da, *c, *prev, *d;
  __half* out;
  int steps, heads, state_size, chunks, depth;
  options chosen;
};

/// The start of shared memory. The tiles follow: output, cb, C, and the ring's slots.
struct alignas(1024) storage {
  __half2 dt[max_block_heads][chunk / 2];
  __half2 da[max_block_heads][chunk / 2];
  ring<max_slots> stream;
  mbarrier gates_full, cb_full, c_full[max_depth];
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
          load_common(at.cb_tile(group, column), args.cb_map,
                      {column * side, (at.top + group) * side, at.chunk_index()}, shared.cb_full);
        }
      }
    }
#pragma unroll 1
    for (int column = 0; column < at.top + Block::groups; ++column) {
      load_streamed(args.x_map, {head * side, first_step + column * side, at.batch});
    }
  };
  auto const load_entering = [&](int head) {
#pragma unroll 1
    for (int k = 0; k < args.depth; ++k) {
      if (head == at.first_head) {
        shared.c_full[k].arrive_expecting(Block::groups * tile_bytes);
#pragma unroll
        for (int group = 0; group < Block::groups; ++group) {
          load_common(at.c_tile(group, k), args.c_map,
                      {k * side, first_step + (at.top + group) * side, at.batch}, shared.c_full[k]);
        }
      }
      load_streamed(args.prev_map, {k * side, head * side, at.chunk_index()});
    }
  };

#pragma unroll 1
  for (int head = at.first_head; head < at.first_head + args.chosen.block_heads; ++head) {
    if (Block::state_first) load_entering(head);
    load_within(head);
    if (!Block::state_first) load_entering(head);
  }
}

template <class Block>
__device__ __forceinline__ void load_gates(Block const& at) {
  constexpr int bytes = chunk * sizeof(__half);
  auto const& args = at.args;
  at.shared.gates_full.arrive_expecting(2 * args.chosen.block_heads * bytes);
#pragma unroll 1
  for (int i = 0; i < args.chosen.block_heads; ++i) {
    std::size_t const row = (at.batch * args.heads + at.first_head + i) * args.chunks + at.at_chunk;
    bulk_load(at.shared.da[i], args.da + row * chunk, bytes, at.shared.gates_full);
    bulk_load(at.shared.dt[i], args.dt + row * chunk, bytes, at.shared.gates_full);
  }
}

using accumulator = float[side / 2];

__device__ __forceinline__ float exp2_fast(float power) {
  float result;
  asm("ex2.approx.ftz.f32 %0, %1;" : "=f"(result) : "f"(power));
  return result;
}

template <class To, class From>
__device__ __forceinline__ To as(From const& value) {
  To result;
  memcpy(static_cast<void*>(&result), &value, sizeof result);
  return result;
}

/// One warpgroup, with its 64 rows of the output.
template <class Block>
struct consumer {
  static constexpr float log2_e = 1.44269504F;

  Block const& at;
  int group;
  int lane = lane_index();
  int warp = warp_index() % 4;
  int row = (at.top + group) * side + 16 * warp + lane / 4;  ///< In the chunk; the other is 8 on.
  ring_cursor cursor{at.args.chosen.slots};

  __device__ __forceinline__ char* fragment_row(char* tile, int step) const {
    return tile + swizzled<row_bytes>(16 * warp + lane % 16, 32 * step + lane / 16 * 16);
  }

  __device__ __forceinline__ float2 log2_decays(int i) const {
    at.shared.gates_full.wait(0);
    auto const* da = reinterpret_cast<__half const*>(at.shared.da[i]);
    return {log2_e * __half2float(da[row]), log2_e * __half2float(da[row + 8])};
  }

  /// A tile of cb[l, s]·exp(dA_l - dA_s)·dt_s for s <= l, with D added on the diagonal.
  __device__ __forceinline__ void compute_weights(std::uint32_t (&weights)[4][4], int i, int column,
                                                  __half2 d) const {
    int const pair = column * side / 2 + lane % 4;
    float2 const own = log2_decays(i);
#pragma unroll
    for (int eighth = 0; eighth < side / 8; ++eighth) {
      float2 const da = __half22float2(at.shared.da[i][pair + 4 * eighth]);
      __half2 const dt = at.shared.dt[i][pair + 4 * eighth];
#pragma unroll
      for (int half = 0; half < 2; ++half) {
        float const to = half == 0 ? own.x : own.y;
        __half2 const decay =
            __floats2half2_rn(exp2_fast(to - log2_e * da.x), exp2_fast(to - log2_e * da.y));
        weights[eighth / 2][eighth % 2 * 2 + half] = as<std::uint32_t>(decay * dt);
      }
    }
    pin(weights);
    at.shared.cb_full.wait(0);
    __half2 const lead = __floats2half2_rn(row - 2 * pair, row - 2 * pair - 1);
#pragma unroll
    for (int step = 0; step < side / 16; ++step) {
      std::uint32_t cb[4];
      load_matrices(cb, fragment_row(at.cb_tile(group, column), step));
#pragma unroll
      for (int j = 0; j < 4; ++j) {
        __half2 const diagonal = __float2half2_rn(16 * step + j / 2 * 8 - j % 2 * 8);
        auto const skip = as<__half2>(as<std::uint32_t>(d) & __heq2_mask(lead, diagonal));
        __half2 const weight = __hfma2(as<__half2>(weights[step][j]), as<__half2>(cb[j]), skip);
        weights[step][j] = as<std::uint32_t>(weight) & __hge2_mask(lead, diagonal);
      }
    }
    pin(weights);
  }

  __device__ __forceinline__ void release(ring_cursor used) const {
    if (lane == 0) at.shared.stream.release(used);
  }

  __device__ __forceinline__ void multiply_within(accumulator& sum, int i, __half2 d) {
#pragma unroll 1
    for (int column = 0; column <= at.top + group; ++column, cursor.advance()) {
      std::uint32_t weights[4][4];
      compute_weights(weights, i, column, d);
      auto const x = mn_major<row_bytes>(at.slot(cursor));
      at.shared.stream.wait_full(cursor);
      wgmma_fence();
#pragma unroll
      for (int step = 0; step < side / 16; ++step) {
        wgmma<__half>(sum, weights[step], x + step * step_bytes, column + step > 0);
      }
      wgmma_commit();
      wgmma_wait<0>();
      pin(sum);
      release(cursor);
    }
    if (group + 1 < Block::groups) {  // The last tile of x lies in these rows' future.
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
        tma_store(staged, args.out_map, {head * side, first_step, at.batch});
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
      __half2 const d = __half2half2(__ldg(at.args.d + at.first_head + i));
      accumulator within;
      accumulator entering;
      if (Block::state_first) multiply_entering(entering);
      multiply_within(within, i, d);
      float2 const own = log2_decays(i);
      float const decays[]{exp2_fast(own.x), exp2_fast(own.y)};
      if (!Block::state_first) multiply_entering(entering);
#pragma unroll
      for (int j = 0; j < side / 2; ++j) within[j] += decays[j / 2 % 2] * entering[j];
      store(within, at.first_head + i);
    }
    if constexpr (Block::stores_by_tma) tma_store_wait<0>();
  }
};

template <class Block>
__global__ void __launch_bounds__(Block::threads) scan(__grid_constant__ arguments const args) {
  Block const at{args};
  auto& shared = at.shared;
  int const warp = warp_index();
  bool const produces = warp == 4 * Block::groups;

  if (produces) {
    int const lane = lane_index();
    if (lane < max_slots) {
      shared.stream.full[lane].init(1);
      shared.stream.empty[lane].init(4 * Block::groups);
    }
    if (lane < max_depth) shared.c_full[lane].init(1);
    if (elect_one()) {
      shared.gates_full.init(1);
      shared.cb_full.init(1);
    }
    fence_barrier_init();
  } else if (warp == 0 && elect_one()) {
    prefetch_map(args.cb_map);
    prefetch_map(args.x_map);
    prefetch_map(args.c_map);
    prefetch_map(args.prev_map);
    if (Block::stores_by_tma) prefetch_map(args.out_map);
  }
  __syncthreads();
  if (args.chosen.cluster > 1) cluster_arrive_relaxed();
  if (warp == 0 && elect_one()) load_gates(at);
  if (warp == 1 && args.chosen.prefetch != prefetching::none && elect_one()) prefetch_chunk(at);
  if (args.chosen.cluster > 1) cluster_wait();

  if (!produces) {
    consumer<Block>{at, warp / 4}.run();
  } else if (elect_one()) {
    load_tiles(at);
  }
}

}  // namespace mamba2_chunk_scan_kernel
