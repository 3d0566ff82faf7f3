#pragma once

// The outputs of Mamba-2's chunks, for many heads: only x, prev and the output should have to move.
//
// Each block stays on its multiprocessor, and takes whole chunks through one head after another.
// cb waits in registers and C in shared memory. Each of two warpgroups has a long and a short row
// of the triangle of tiles, so that both have the same work.
//
// Only a tile on the diagonal needs an exponential for each weight. Below it, exp(dA_l - dA_s) is
// exp(dA_l - pivot)·exp(pivot - dA_s): a factor for each row of the sum, and one for each column of
// cb. Since dA only falls, and the pivot lies between s and l, neither can overflow.

#include <tourney/family.cuh>

#include "kernels/hopper/wgmma.cuh"
#include "kernels/mamba2_chunk_scan/large_block.cuh"

TOURNEY_EMBED_SOURCE(mamba2_chunk_scan_large_source);

namespace mamba2_chunk_scan_kernel::large {

/// Row `Row` of the tiles of cb, up to the diagonal.
template <int Row>
struct cb_row {
  operand tiles[Row + 1];
};

/// Warpgroup `Index`.
template <class Block, int Index>
struct consumer {
  using T = typename Block::element;
  using pair = pair_of<T>;
  static constexpr int steps = side / 16;
  static constexpr int long_row = Block::tiles - 1 - Index;
  static constexpr int short_row = Index;
  static constexpr bool has_short_row = Block::tiles > consumers;

  Block const& at;
  int lane = lane_index();
  int warp = warp_index() % 4;
  ring_cursor x{at.args.chosen.x_stages};
  ring_cursor prev{at.args.chosen.prev_stages};
  ring_cursor gate{gate_slots};
  ring_cursor out{Block::staged_tiles};
  int c_parity = 0;
  cache_policy policy =
      make_policy(at.args.chosen.evict_output ? eviction::first : eviction::normal);

  template <int Capacity>
  __device__ __forceinline__ void release(ring<Capacity>& stages, ring_cursor& cursor) const {
    __syncwarp();
    if (lane == 0) stages.release(cursor);
    cursor.advance();
  }

  /// No other warpgroup reads these rows of C, so this one replaces them itself.
  __device__ __forceinline__ void request_c(run const& r) const {
    named_sync(1 + Index, warpgroup_threads);
    if (warp == 0 && elect_one()) {
      mbarrier& full = at.shared.c_full[Index];
      full.arrive_expecting((1 + has_short_row) * at.args.depth * tile_bytes);
      auto const request = [&](int row, int k) {
        tma_load(at.c_tile(row, k), at.map.c,
                 {k * side, r.group, r.at_chunk * Block::chunk + row * side, r.batch}, full);
      };
#pragma unroll 1
      for (int k = 0; k < at.args.depth; ++k) {
        request(long_row, k);
        if constexpr (has_short_row) request(short_row, k);
      }
    }
    __syncwarp();
  }

  template <int Row>
  __device__ __forceinline__ void read_cb(cb_row<Row>& cb) const {
#pragma unroll
    for (int column = 0; column <= Row; ++column) {
#pragma unroll
      for (int step = 0; step < steps; ++step) {
        load_matrices(cb.tiles[column][step],
                      fragment_row(at.x_tile(x.stage, column), step, warp, lane));
      }
    }
  }

  /// cb·exp(pivot - dA_s)·dt_s
  __device__ __forceinline__ void weigh_below(operand& weights, operand const& cb,
                                              uint4 const (&columns)[side / 8]) const {
    pair factors[side / 8];
#pragma unroll
    for (int half = 0; half < 2; ++half) {
      uint4 const words = columns[4 * half + lane % 4];
      memcpy(static_cast<void*>(factors + 4 * half), &words, sizeof words);
    }
#pragma unroll
    for (int step = 0; step < steps; ++step) {
#pragma unroll
      for (int j = 0; j < 4; ++j) {
        weights[step][j] =
            bits_as<std::uint32_t>(bits_as<pair>(cb[step][j]) * factors[2 * step + j / 2]);
      }
    }
  }

  /// cb·exp(dA_l - dA_s)·dt_s, plus D where s = l. What lies above is masked last: it may be
  /// anything.
  __device__ __forceinline__ void weigh_diagonal(operand& weights, operand const& cb,
                                                 gates const& head, int row,
                                                 float const (&da)[2]) const {
    int const lead =
        lane / 4 - lane % 4 * 2;  // Of this lane's row over its columns, in an 8×8 matrix.
    std::uint32_t const triangle = lead > 0 ? ~0U : lead == 0 ? 0xffff : 0;
    std::uint32_t const d = head.d & (lead == 0 ? 0xffff : lead == 1 ? 0xffff0000 : 0);
#pragma unroll
    for (int eighth = 0; eighth < side / 8; ++eighth) {
      float4 const from = head.pairs[row * side / 2 + 4 * eighth + lane % 4];
#pragma unroll
      for (int half = 0; half < 2; ++half) {
        int const step = eighth / 2, j = eighth % 2 * 2 + half;
        bool const crossed = eighth % 2 == half && step == warp;
        pair const decay = round_pair<T>(fast_exp2(da[half] - from.x) * from.z,
                                         fast_exp2(da[half] - from.y) * from.w);
        auto const weight = bits_as<std::uint32_t>(
            __hfma2(decay, bits_as<pair>(cb[step][j]), bits_as<pair>(crossed ? d : 0)));
        weights[step][j] = weight & (crossed ? triangle : eighth < 2 * warp + half ? ~0U : 0);
      }
    }
  }

  /// Starts C times prevᵀ.
  __device__ __forceinline__ void start_entering(accumulator& sum, int row) const {
    int k = 0;
#pragma unroll 1
    do {
      auto const c = k_major<row_bytes>(at.c_tile(row, k));
      auto const state = k_major<row_bytes>(at.prev_tile(prev.stage, k));
      wgmma_fence();
#pragma unroll
      for (int step = 0; step < steps; ++step)
        wgmma<T>(sum, c + 32 * step, state + 32 * step, k + step > 0);
      wgmma_commit();
    } while (++k < at.args.depth);
  }

  /// Starts adding `weights` times x, from tile `first` on.
  template <int Count>
  __device__ __forceinline__ void start_within(accumulator& sum, operand (&weights)[Count],
                                               int first) const {
    auto const values = mn_major<row_bytes>(at.x_tile(x.stage, first));
    pin(sum);
    pin(weights);
    wgmma_fence();
#pragma unroll
    for (int step = 0; step < Count * steps; ++step) {
      wgmma<T>(sum, weights[step / steps][step % steps], values + step * step_bytes);
    }
    wgmma_commit();
  }

  __device__ __forceinline__ static void finish_and_scale(accumulator& sum, float upper,
                                                          float lower) {
    wgmma_wait<0>();
    pin(sum);
#pragma unroll
    for (int j = 0; j < side / 2; ++j) sum[j] *= j / 2 % 2 == 0 ? upper : lower;
  }

  /// Each warp stages and stores its own 16 rows.
  __device__ __forceinline__ void store(accumulator const& sum, run const& r, int slice, int row) {
    char* const tile = at.out_tile(Index, out.stage);
    tma_store_wait<Block::staged_tiles - 1>();
    __syncwarp();
    stage_rows<T>(tile, sum, warp, lane);
    fence_async_shared();
    __syncwarp();
    if (elect_one()) {
      tma_store(tile + warp * step_bytes, at.map.out,
                {slice * side, r.at_chunk * Block::chunk + row * side + 16 * warp, r.batch},
                policy);
      tma_store_commit();
    }
    out.advance();
  }

  /// The weights for each product are made while the one before runs. The long row comes first,
  /// and waits for the inputs; the last row releases them.
  template <int Row>
  __device__ __forceinline__ void take_row(cb_row<Row> const& cb, run const& r, int slice) {
    constexpr bool first = Row == long_row, last = !first || !has_short_row;
    gates const& head = at.shared.of_head[gate.stage];
    accumulator sum;
    operand diagonal[1];
    if constexpr (first) {
      at.shared.gate.wait_full(gate);
      at.shared.prev.wait_full(prev);
      at.shared.x.wait_full(x);
    }
    start_entering(sum, Row);

    int const own = Row * side + 16 * warp + lane / 4;
    float const da[]{head.da(own), head.da(own + 8)};
    float pivot = 0;
    if constexpr (Row > 0) {
      operand below[Row];
#pragma unroll
      for (int column = 0; column < Row; ++column) {
        weigh_below(below[column], cb.tiles[column], head.columns[below_diagonal(Row, column)]);
      }
      pivot = head.da(Row * side - 1);
      finish_and_scale(sum, fast_exp2(pivot), fast_exp2(pivot));
      start_within(sum, below, 0);
    }
    weigh_diagonal(diagonal[0], cb.tiles[Row], head, Row, da);
    pin(diagonal);
    finish_and_scale(sum, fast_exp2(da[0] - pivot), fast_exp2(da[1] - pivot));
    start_within(sum, diagonal, Row);
    if constexpr (last) {
      release(at.shared.prev, prev);
      release(at.shared.gate, gate);
    }
    wgmma_wait<0>();
    pin(sum);
    if constexpr (last) release(at.shared.x, x);
    store(sum, r, slice, Row);
  }

  __device__ __forceinline__ void take_run(run const& r) {
    cb_row<long_row> long_cb;
    [[maybe_unused]] cb_row<short_row> short_cb;
    request_c(r);
#pragma unroll
    for (int row = 0; row < Block::tiles; ++row) {
      at.shared.x.wait_full(x);
      if (row == long_row) read_cb(long_cb);
      if (has_short_row && row == short_row) read_cb(short_cb);
      release(at.shared.x, x);
    }
    at.shared.c_full[Index].wait(c_parity);
    c_parity ^= 1;

#pragma unroll 1
    for (int slice = r.first_slice; slice < r.end_slice; slice += at.args.chosen.team) {
      take_row(long_cb, r, slice);
      if constexpr (has_short_row) take_row(short_cb, r, slice);
    }
  }

  __device__ __forceinline__ void take_all() {
    at.for_each_run([this](run const& r) { take_run(r); });
    tma_store_wait<0>();
  }
};

template <class Block>
__global__ void __launch_bounds__(Block::threads, 1)
    scan_heads(__grid_constant__ arguments<typename Block::element> const args,
               __grid_constant__ maps const map) {
  enum helper { loads_x, loads_prev, loads_gates };
  constexpr int consumer_warps = consumers * warpgroup_threads / warp_threads;
  Block const at{args, map};
  if (threadIdx.x == 0) {
    at.shared.gate.init(consumer_warps);
    at.shared.x.init(consumer_warps);
    at.shared.prev.init(consumer_warps);
    for (mbarrier& full : at.shared.c_full) full.init(1);
    fence_barrier_init();
  } else if (threadIdx.x == warp_threads) {
    prefetch_map(map.cb);
    prefetch_map(map.c);
    prefetch_map(map.prev);
    prefetch_map(map.x);
    prefetch_map(map.out);
  }
  __syncthreads();

  int const warpgroup = warpgroup_index();
  if (warpgroup == consumers) {
    shrink_registers<56>();
    int const warp = warp_index() % 4;
    if (warp >= loads_gates) {
      load_gates(at, warp - loads_gates);
    } else if (warp == loads_x) {
      if (elect_one()) load_cb_and_x(at);
    } else {
      if (elect_one()) load_prev(at);
    }
  } else {
    grow_registers<224>();
    if (warpgroup == 0) {
      consumer<Block, 0>{at}.take_all();
    } else {
      consumer<Block, 1>{at}.take_all();
    }
  }
}

}  // namespace mamba2_chunk_scan_kernel::large
