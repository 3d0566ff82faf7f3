#pragma once

// The outputs of Mamba-2's chunks, each the sum of two products: decayed weights times x, from
// within the chunk, and C times the state that entered it.
//
// A block takes some rows of one chunk, a warpgroup for each 64, through several heads in turn.
// Everything is loaded as 64×64 tiles. Those of cb and C serve all heads, so they stay in shared
// memory and can be multicast to a cluster. Those of x and prev stream through a ring.

#include <tourney/family.cuh>

#include "kernels/hopper/cluster.cuh"
#include "kernels/hopper/wgmma.cuh"
#include "kernels/mamba2_chunk_scan/loads.cuh"

TOURNEY_EMBED_SOURCE(mamba2_chunk_scan_source);

namespace mamba2_chunk_scan_kernel {

/// One warpgroup, with its 64 rows of the output.
template <class Block>
struct consumer {
  using T = typename Block::element;

  Block const& at;
  int group;
  int lane = lane_index();
  int warp = warp_index() % 4;
  int row = (at.top + group) * side + 16 * warp + lane / 4;  ///< In the chunk; the other is 8 on.
  ring_cursor cursor{at.args.chosen.slots};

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
        float const low = fast_exp2(to - from.x), high = fast_exp2(to - from.y);
        auto const& dt = at.shared.dt[i][pair];
        std::uint32_t& weight = weights[eighth / 2][eighth % 2 * 2 + half];
        if constexpr (is_fp16<T>) {
          __half2 const decay = round_pair<T>(low, high);
          weight = bits_as<std::uint32_t>(decay * dt);
        } else {
          weight = pack<T>(low * dt.x, high * dt.y);
        }
      }
    }
    pin(weights);
  }

  /// Multiplies by cb. The tile on the diagonal also loses what lies above it, and gains D.
  __device__ __forceinline__ void apply_cb(operand& weights, int i, int column,
                                           bool on_diagonal) const {
    int const lead = row % side - lane % 4 * 2;
    __half2 const leads = __floats2half2_rn(lead, lead - 1);
    auto const d = bits_as<std::uint32_t>(pair_of<T>{at.shared.d[i], at.shared.d[i]});
#pragma unroll
    for (int step = 0; step < side / 16; ++step) {
      std::uint32_t cb[4];
      load_matrices(cb, fragment_row(at.cb_tile(group, column), step, warp, lane));
#pragma unroll
      for (int j = 0; j < 4; ++j) {
        __half2 const diagonal = __float2half2_rn(16 * step + j / 2 * 8 - j % 2 * 8);
        auto const added = bits_as<pair_of<T>>(on_diagonal ? d & __heq2_mask(leads, diagonal) : 0);
        auto const weight =
            __hfma2(bits_as<pair_of<T>>(weights[step][j]), bits_as<pair_of<T>>(cb[j]), added);
        weights[step][j] = bits_as<std::uint32_t>(weight);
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
        wgmma<T>(sum, weights[column][step], x + step * step_bytes, column + step > 0);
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
        wgmma<T>(sum, c + 32 * step, prev + 32 * step, k + step > 0);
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
    stage_rows<T>(at.out_tile(group), sum, warp, lane);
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
    scan(__grid_constant__ arguments<typename Block::element> const args,
         __grid_constant__ maps const map) {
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
    if (warp == 2 && elect_one()) {
      prefetch_map(map.x);
      prefetch_map(map.c);
      prefetch_map(map.prev);
      if (Block::stores_by_tma) prefetch_map(map.out);
    }
    if (warp == 3 && args.chosen.prefetch != prefetching::none && elect_one()) prefetch_chunk(at);
    load_gates(at);
    named_sync(start_barrier, Block::threads);
    if (clustered) cluster_wait();
    consumer<Block>{at, warp / 4}.run();
  }
}

}  // namespace mamba2_chunk_scan_kernel
