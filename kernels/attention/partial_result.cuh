#pragma once

// A softmax whose totals go to the warp's stash, in fp32, whenever its reference moves.

#include <tourney/family.cuh>

#include "kernels/attention/totals.cuh"
#include "kernels/attention/window.cuh"

TOURNEY_EMBED_SOURCE(attention_partial_result_source);

namespace attention_kernel {

template <class Tiling>
struct partial_result : totals<Tiling> {
  using base = totals<Tiling>;
  using base::offset;
  using base::out;
  using base::outputs;
  using base::power;
  using base::sum;
  using typename base::stash;

  /// The stash holds the totals of earlier keys, at the highest reference so far.
  template <bool FirstTile>
  __device__ __forceinline__ void move_reference(typename Tiling::scores& x, stash& earlier) {
    float4& head = earlier.sums_and_offsets[hopper::lane_index()];
    float rise[2];
    window<Tiling>::template fit<FirstTile>(
        x, rise, [&](int row) { return offset[row] - (row == 0 ? head.z : head.w); });
    float const moved[2] = {offset[0] - rise[0], offset[1] - rise[1]};
    if constexpr (FirstTile) {
      head = {0, 0, moved[0], moved[1]};
    } else {
      if constexpr (Tiling::tensor_sums) this->collect_sums();
      carry<true>(earlier, moved);
    }
    offset[0] = moved[0];
    offset[1] = moved[1];
  }

  /// Adds the totals to those in the stash. If the offsets move to `next`, the stash keeps the
  /// higher reference, and `out` is cleared. Otherwise the next product must overwrite `out`.
  template <bool Moves>
  __device__ __forceinline__ void carry(stash& earlier, float const (&next)[2]) {
    int const lane = hopper::lane_index();
    float4 const head = earlier.sums_and_offsets[lane];
    float least[2] = {head.z, head.w};
    float ours[2];
    float theirs[2] = {1, 1};
#pragma unroll
    for (int row = 0; row < 2; ++row) {
      if constexpr (Moves) {
        theirs[row] = power(fminf(next[row] - least[row], 0));
        least[row] = fminf(least[row], next[row]);
      }
      ours[row] = power(least[row] - offset[row]);
    }
    earlier.sums_and_offsets[lane] = {ours[0] * sum[0] + theirs[0] * head.x,
                                      ours[1] * sum[1] + theirs[1] * head.y, least[0], least[1]};
    sum[0] = sum[1] = 0;
#pragma unroll
    for (int at = 0; at < outputs; at += 4) {
      auto const take = [&](int i, float before) {
        float const after = ours[i / 2] * out[at + i] + theirs[i / 2] * before;
        if constexpr (Moves) out[at + i] *= 0;
        return after;
      };
      if (Moves && at % 16 == 0) __syncwarp();  // Or ptxas loads all at once, and spills.
      float4 const part = earlier.out[at / 4][lane];
      earlier.out[at / 4][lane] = {take(0, part.x), take(1, part.y), take(2, part.z),
                                   take(3, part.w)};
    }
  }

  /// Takes back what was carried, if anything was.
  __device__ __forceinline__ void reclaim(stash const& earlier) {
    float4 const head = earlier.sums_and_offsets[hopper::lane_index()];
    if (__any_sync(~0U, head.x + head.y != 0)) this->merge(earlier);
  }
};

}  // namespace attention_kernel
