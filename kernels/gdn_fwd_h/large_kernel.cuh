#pragma once

// The chunk states of a gated delta net with enough heads to draw all of memory's bandwidth, so
// that a scan along the sequence would only add work.
//
// A warpgroup keeps 64 columns of one head's state in registers from the first chunk to the last.
// It takes a chunk in pieces of 64 steps, each with two products: w times the state that entered
// the chunk, and kᵀ times the corrected values. All matrices are held transposed, so that each
// product's result is the next one's A operand. Other warps do all the loading and storing.

#include <tourney/family.cuh>

#include "kernels/gdn_fwd_h/large_block.cuh"
#include "kernels/hopper/wgmma.cuh"

TOURNEY_EMBED_SOURCE(gdn_fwd_h_large_source);

namespace gdn_fwd_h_kernel::large {

template <class Block>
struct recurrence {
  static constexpr int panels = Block::panels;
  static constexpr int steps = side / 16;

  Block const& at;
  int group;
  ring_cursor input{at.args.chosen.stages};
  ring_cursor output{at.args.chosen.staged_states};
  accumulator state[panels]{};
  operand entering[panels]{};  ///< The state before this chunk, rounded.

  /// Starts w times the entering state.
  __device__ __forceinline__ void start_prediction(accumulator& predicted) {
    auto const w = k_major<row_bytes>(at.w_tile(input, 0));
    pin(entering);
    wgmma_fence();
#pragma unroll
    for (int panel = 0; panel < panels; ++panel) {
#pragma unroll
      for (int step = 0; step < steps; ++step) {
        wgmma<bf16>(predicted, entering[panel][step], w + (panel * state_bytes + 32 * step),
                    panel + step > 0);
      }
    }
    wgmma_commit();
  }

  /// Starts adding kᵀ times `corrected` to the state.
  __device__ __forceinline__ void start_update(operand& corrected) {
    auto const k = mn_major<row_bytes>(at.k_tile(input, 0));
    pin(state);
    pin(corrected);
    wgmma_fence();
#pragma unroll
    for (int step = 0; step < steps; ++step) {
#pragma unroll
      for (int panel = 0; panel < panels; ++panel) {
        wgmma<bf16>(state[panel], corrected[step], k + (panel * state_bytes + step * step_bytes));
      }
    }
    wgmma_commit();
  }

  __device__ __forceinline__ void stage_entering() {
    auto& states = at.shared.states[group];
    states.empty[output.stage].wait(output.parity ^ 1);
#pragma unroll
    for (int panel = 0; panel < panels; ++panel) {
      store_state(at.state_tile(output, group, panel), entering[panel]);
    }
    fence_async_shared();
    __syncwarp();
    if (lane_index() == 0) states.full[output.stage].arrive();
    output.advance();
  }

  /// Whatever does not need a product's result is done while it runs. ptxas moves the decay there
  /// too; written there, it would be taken for a hazard.
  template <bool StartsChunk>
  __device__ __forceinline__ void take_piece() {
    accumulator predicted;
    at.shared.inputs.wait_full(input);
    if constexpr (StartsChunk) {
      float const decay = at.shared.decays[input.stage];
#pragma unroll
      for (accumulator& panel : state) {
#pragma unroll
        for (float& value : panel) value *= decay;
      }
    }
    start_prediction(predicted);

    accumulator values;
    float2 scales[side / 8];
    load_state(values, at.u_tile(input, group));
#pragma unroll
    for (int eighth = 0; eighth < side / 8; ++eighth) {
      scales[eighth] = at.shared.scales[input.stage][4 * eighth + lane_index() % 4];
    }

    wgmma_wait<0>();
    pin(predicted);
#pragma unroll
    for (int j = 0; j < side / 2; ++j) {
      values[j] = (values[j] - predicted[j]) * (j % 2 == 0 ? scales[j / 4].x : scales[j / 4].y);
    }
    operand corrected;
    round_state(corrected, values);
    start_update(corrected);
    if constexpr (StartsChunk) stage_entering();

    wgmma_wait<0>();
    pin(state);
    __syncwarp();
    if (lane_index() < at.args.chosen.cluster) {
      at.shared.inputs.empty[input.stage].arrive_at(lane_index());
    }
    input.advance();
  }

  __device__ __forceinline__ void run() {
#pragma unroll 1
    for (int i = 1; i < at.args.chunks; ++i) {
      take_piece<true>();
#pragma unroll 1
      for (int later = 1; later < at.args.chunk_pieces; ++later) take_piece<false>();
#pragma unroll
      for (int panel = 0; panel < panels; ++panel) round_state(entering[panel], state[panel]);
    }
    stage_entering();
  }
};

/// Lanes of one warp share the work.
template <class Block>
__device__ __forceinline__ void init_barriers(Block const& at) {
  constexpr int warps = warpgroup_threads / warp_threads;
  int const lane = lane_index();
  if (lane < max_stages) {
    at.shared.inputs.full[lane].init(2);  // The tiles and the gates.
    at.shared.inputs.empty[lane].init(warps * Block::warpgroups * at.args.chosen.cluster);
  }
  if (lane < Block::warpgroups * max_staged_states) {
    auto& states = at.shared.states[lane / max_staged_states];
    states.full[lane % max_staged_states].init(warps);
    states.empty[lane % max_staged_states].init(1);
  }
  fence_barrier_init();
}

template <class Block>
__global__ void __launch_bounds__(Block::threads, 1)
    recur(__grid_constant__ arguments const args, __grid_constant__ maps const map) {
  enum helper { loads_inputs, loads_gates, stores_states };
  constexpr bool short_of_registers = Block::warpgroups > 1;
  Block const at{args, map};
  int const warpgroup = warpgroup_index();
  int const warp = warp_index() % 4;

  if (warpgroup == 0 && warp == 0) init_barriers(at);
  if (warpgroup == 0 && warp == 1 && elect_one()) {
    prefetch_map(map.w);
    prefetch_map(map.u);
    prefetch_map(map.k);
    prefetch_map(map.h);
  }
  __syncwarp();
  cluster_arrive_relaxed();
  cluster_wait();

  if (warpgroup == Block::warpgroups) {
    if constexpr (short_of_registers) shrink_registers<56>();
    if (warp == loads_inputs) {
      if (elect_one()) load_inputs(at);
    } else if (warp == loads_gates) {
      load_gates(at);
    } else if (warp - stores_states < Block::warpgroups) {
      if (elect_one()) store_states(at, warp - stores_states);
    }
  } else {
    if constexpr (short_of_registers) grow_registers<224>();
    recurrence<Block>{at, warpgroup}.run();
  }

  // No block may exit while others still release its stages.
  __syncwarp();
  cluster_arrive();
  cluster_wait();
}

}  // namespace gdn_fwd_h_kernel::large
