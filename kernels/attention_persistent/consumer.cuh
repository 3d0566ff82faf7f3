#pragma once

// A warpgroup that takes 64 queries of each item through its keys. In a step it issues the scores
// of one tile together with the product of the previous weights and V, and then makes new weights
// while other warpgroups have the tensor cores. A step can span two items, so that the tensor cores
// do not wait while one is written and the next begun.

#include <cmath>
#include <tourney/family.cuh>

#include "kernels/attention_persistent/products.cuh"
#include "kernels/attention_persistent/softmax.cuh"

TOURNEY_EMBED_SOURCE(persistent_attention_consumer_source);

namespace attention_kernel::persistent {

template <class Tiling, class Work>
class consumer {
  using scores = typename Tiling::scores;
  static constexpr int warpgroups = Tiling::knobs.warpgroups;

 public:
  __device__ __forceinline__ consumer(arguments const& args, Work const& work, int warp)
      : args_(args),
        work_(work),
        warp_(warp),
        products_(args.layout, warp),
        softmax_(args.scale, shared_at<warp_stash<Tiling::width>>(args.layout.stashes)[warp]),
        keys_at_{args.chosen.key_stages},
        values_at_{args.chosen.value_stages} {}

  __device__ __forceinline__ void run() {
    if (warpgroup() == warpgroups - 1) pass_turn();
    await_share();
    while (skipped_ + tiles_ > 0) {
#pragma unroll 1
      for (int tile = 0; tile < skipped_; ++tile) skip_tile();
      if (tiles_ == 0) {
        next_share();
        hand_back();
        continue;
      }
      first_tile<false>();
      while (true) {
#pragma unroll 1
        for (int left = tiles_ - 1; left > 0; --left) later_tile();
        next_share();
        // Skipping would wait for stages of V that the pending product holds.
        if (!Tiling::knobs.chain_items || skipped_ > 0 || tiles_ == 0) break;
        first_tile<true>();
      }
      issue_values();
      finish_values();
      finish_item();
    }
  }

 private:
  static __device__ __forceinline__ control& shared() { return *shared_at<control>(0); }
  __device__ __forceinline__ int warpgroup() const { return warp_ / unsigned{warpgroup_warps}; }
  __device__ __forceinline__ int buffer() const { return round_ % query_buffers; }
  __device__ __forceinline__ int previous_buffer() const { return (round_ - 1) % query_buffers; }

  __device__ __forceinline__ void await_share() {
    shared().queries.full[buffer()].wait(round_ / query_buffers % 2);
    share const& part = shared().shares[buffer()][warpgroup()];
    skipped_ = settled(part.skipped);
    tiles_ = settled(part.tiles);
  }

  __device__ __forceinline__ void next_share() {
    ++round_;
    await_share();
  }

  /// Every thread arrives: after a branch on the lane here, ptxas gives up uniform registers.
  __device__ __forceinline__ void hand_back() const {
    shared().queries.empty[previous_buffer()].arrive();
  }

  __device__ __forceinline__ void release(hopper::ring<most_stages>& ring,
                                          hopper::ring_cursor& at) const {
    int const lane = hopper::lane_index();
    if (lane < args_.chosen.cluster) ring.empty[at.stage].arrive_at(lane);
    at.advance();
  }

  __device__ __forceinline__ void take_turn() const {
    if (warpgroups > 1 && args_.chosen.take_turns) turns::await(warpgroup());
  }

  __device__ __forceinline__ void pass_turn() const {
    if (warpgroups > 1 && args_.chosen.take_turns) turns::give(next_in_turn_);
  }

  /// A warpgroup that does not need a tile still frees its stages, and keeps its place in turn.
  __device__ __forceinline__ void skip_tile() {
    shared().keys.wait_full(keys_at_);
    take_turn();
    pass_turn();
    shared().values.wait_full(values_at_);
    __syncwarp();
    release(shared().keys, keys_at_);
    release(shared().values, values_at_);
  }

  __device__ __forceinline__ void issue_values() {
    hopper::pin(softmax_.out);
    shared().values.wait_full(values_at_);
    products_.issue_values(softmax_.out, weights_, values_at_.stage, softmax_.accumulates);
  }

  __device__ __forceinline__ void finish_values() {
    hopper::wgmma_wait<0>();
    hopper::pin(softmax_.out);
    release(shared().values, values_at_);
  }

  /// Returns with the next tile's scores, while the product of any pending weights still runs.
  template <bool Pending>
  __device__ __forceinline__ void score(scores& x) {
    shared().keys.wait_full(keys_at_);
    take_turn();
    products_.issue_scores(x, keys_at_.stage);
    if constexpr (Pending) issue_values();
    pass_turn();
    hopper::wgmma_wait<Pending ? 1 : 0>();
    hopper::pin(x);
    release(shared().keys, keys_at_);
  }

  __device__ __forceinline__ void mask(scores& x) const {
    int const visible = shared().shares[buffer()][warpgroup()].visible;
    int const lane = hopper::lane_index();
    int const upper_row = warp_ % unsigned{warpgroup_warps} * warp_queries + lane / 4;
    int const upper = visible + (args_.causal ? upper_row : 0) - lane % 4 * 2;
    int const beyond[2] = {upper, upper + (args_.causal ? 8 : 0)};
#pragma unroll
    for (int at = 0; at < Tiling::keys / 2; ++at) {
      if (at / 4 * 8 + at % 2 >= beyond[row_of(at)]) x[at] = -INFINITY;
    }
  }

  template <bool Chained>
  __device__ __forceinline__ void first_tile() {
    products_.take_queries(buffer());
    scores x;
    score<Chained>(x);
    mask(x);
    if constexpr (Chained) {
      hopper::pin(x);
      finish_values();
      finish_item();
    }
    softmax_.begin(weights_, x);
    hopper::pin(weights_);
  }

  __device__ __forceinline__ void later_tile() {
    scores x;
    score<true>(x);
    auto const seen = softmax_.inspect(x);
    hopper::pin(x);
    finish_values();
    softmax_.advance(weights_, x, seen);
    hopper::pin(weights_);
  }

  __device__ __forceinline__ void finish_item() {
    softmax_.end();
    if (work_.stages_output()) {
      products_.stage_output(softmax_, previous_buffer());
    } else if constexpr (Work::splits_keys) {
      work_.join(softmax_, shared().shares[previous_buffer()][warpgroup()]);
    }
    hand_back();
  }

  arguments const& args_;
  Work const& work_;
  int const warp_;
  int const next_in_turn_ = settled((warpgroup() + 1) % warpgroups);
  products<Tiling> products_;
  softmax<Tiling> softmax_;
  hopper::ring_cursor keys_at_, values_at_;
  unsigned round_ = 0;
  int skipped_ = 0;
  int tiles_ = 0;
  typename Tiling::weights weights_;
};

}  // namespace attention_kernel::persistent
