#pragma once

// softmax(Q·Kᵀ/√D)·V in one pass over the keys, for bf16, fp16 and e4m3 and heads of up to 128.
//
// Persistent clusters work through items. An item is a run of one head's keys and values, which
// reach all blocks of the cluster by multicast, and 64 queries for each of its consumer warpgroups.
// A `Work` says which:
//
//   int items;
//   item at(int position);
//   share share_of(item, int warpgroup);  // Counted through the cluster.
//   bool stages_output();                 // If not, `join(totals, share&)` takes each result.
//   static constexpr bool splits_keys;    // Whether it has a `join`.

#include <tourney/family.cuh>

#include "kernels/attention_persistent/consumer.cuh"
#include "kernels/attention_persistent/producers.cuh"

TOURNEY_EMBED_SOURCE(persistent_attention_kernel_source);

namespace attention_kernel::persistent {

template <class Tiling, class Work>
__global__ __launch_bounds__(Tiling::threads, register_sharers(Tiling::knobs)) void attend_items(
    __grid_constant__ arguments const args, __grid_constant__ Work const work) {
  constexpr kernel_knobs knobs = Tiling::knobs;
  constexpr int consumer_warps = knobs.warpgroups * warpgroup_warps;
  enum { moves_queries, moves_keys, moves_values };
  int const warp = hopper::warp_index();
  int const role = warp - consumer_warps;  // Negative in consumers.
  if (role >= 0 && hopper::elect_one()) {
    control& shared = *shared_at<control>(0);
    if (role == moves_queries) {
      hopper::prefetch_map(args.queries);
      shared.queries.init(consumer_warps * hopper::warp_threads);
    } else if (role <= moves_values) {
      hopper::prefetch_map(role == moves_keys ? args.keys : args.values);
      (role == moves_keys ? shared.keys : shared.values).init(consumer_warps * args.chosen.cluster);
    } else {
      hopper::prefetch_map(args.out);
    }
    hopper::fence_barrier_init();
  }
  if constexpr (Tiling::tensor_sums) write_ones<Tiling>(args);
  __syncthreads();
  if (args.chosen.cluster > 1) {
    hopper::cluster_arrive_relaxed();
    hopper::cluster_wait();
  }

  if (role >= 0) {
    hopper::shrink_registers<producer_registers(knobs)>();
    if (hopper::elect_one()) {
      if (role == moves_queries) exchange_queries<Tiling>(args, work);
      if (role == moves_keys) stream_tiles<Tiling, false>(args, work);
      if (role == moves_values) stream_tiles<Tiling, true>(args, work);
    }
  } else {
    hopper::grow_registers<consumer_registers(knobs)>();
    consumer<Tiling, Work>(args, work, warp).run();
  }
}

/// The kernel's files, after those of a `Work`.
template <class... Texts>
constexpr tourney::source_files sources_with(Texts const*... texts) {
  return {persistent_attention_kernel_source,
          texts...,
          persistent_attention_consumer_source,
          persistent_attention_softmax_source,
          persistent_attention_products_source,
          persistent_attention_producers_source,
          persistent_attention_layout_source,
          attention_weights_source,
          attention_totals_source,
          attention_window_source,
          attention_warpgroups_source};
}

}  // namespace attention_kernel::persistent
