#pragma once

// The running sums of a softmax, and how those of different keys are joined.

#include <tourney/family.cuh>

#include "kernels/attention/weights.cuh"
#include "kernels/hopper/warps.cuh"

TOURNEY_EMBED_SOURCE(attention_totals_source);

namespace attention_kernel {

/// A warp's room for its totals: a column for each lane.
template <int Width>
struct warp_stash {
  float4 out[Width / 8][hopper::warp_threads];
  float4 sums_and_offsets[hopper::warp_threads];
};

/// Attention over the keys so far, before the division by the sum of the weights.
template <class Tiling>
struct totals {
  using stash = warp_stash<Tiling::width>;
  static constexpr bool tensor_sums = Tiling::tensor_sums;
  static constexpr int outputs = Tiling::width / 2;
  /// With tensor sums, V has eight more columns of ones, whose products are the rows' sums.
  static constexpr int accumulators = outputs + (tensor_sums ? 4 : 0);

  float out[accumulators] = {};
  float sum[2] = {};
  float offset[2] = {};  ///< exponent = score · scale + offset

  /// Changes the offsets of the thread's two rows, and their totals to match.
  __device__ __forceinline__ void rescale(float upper, float lower) {
    float const factor[2] = {power(upper - offset[0]), power(lower - offset[1])};
    offset[0] = upper;
    offset[1] = lower;
    sum[0] *= factor[0];
    sum[1] *= factor[1];
#pragma unroll
    for (int at = 0; at < accumulators; ++at) out[at] *= factor[row_of(at)];
  }

  static __device__ __forceinline__ float power(float x) { return fast_exp2(x / Tiling::unit); }

  __device__ __forceinline__ void count(typename Tiling::weights const& weights) {
    if constexpr (!tensor_sums) {
#pragma unroll
      for (int row = 0; row < 2; ++row) {
        sum[row] += sum_of_row<Tiling>(weights, row);
      }
    }
  }

  /// Brings `sum` up to date, for whole rows. Without tensor sums, this ends the counting.
  __device__ __forceinline__ void collect_sums() {
#pragma unroll
    for (int row = 0; row < 2; ++row) {
      if constexpr (tensor_sums) {
        sum[row] += out[outputs + 2 * row];
        out[outputs + 2 * row] *= 0;  // ptxas would set a constant among the running products.
      } else {
        sum[row] += __shfl_xor_sync(~0U, sum[row], 1);
        sum[row] += __shfl_xor_sync(~0U, sum[row], 2);
      }
    }
  }

  __device__ __forceinline__ void put_aside(stash& to) const {
    int const lane = hopper::lane_index();
#pragma unroll
    for (int at = 0; at < outputs; at += 4) {
      to.out[at / 4][lane] = {out[at], out[at + 1], out[at + 2], out[at + 3]};
    }
    to.sums_and_offsets[lane] = {sum[0], sum[1], offset[0], offset[1]};
  }

  /// Adds totals whose reference is at most 64 doublings higher than this one's.
  __device__ __forceinline__ void add(stash const& from) {
    int const lane = hopper::lane_index();
    float4 const theirs = from.sums_and_offsets[lane];
    float const upper = power(offset[0] - theirs.z);
    float const lower = power(offset[1] - theirs.w);
    sum[0] += upper * theirs.x;
    sum[1] += lower * theirs.y;
#pragma unroll
    for (int at = 0; at < outputs; at += 4) {
      float4 const part = from.out[at / 4][lane];
      out[at] += upper * part.x;
      out[at + 1] += upper * part.y;
      out[at + 2] += lower * part.z;
      out[at + 3] += lower * part.w;
    }
  }

  __device__ __forceinline__ void merge(stash const& from) {
    float4 const theirs = from.sums_and_offsets[hopper::lane_index()];
    rescale(fminf(offset[0], theirs.z), fminf(offset[1], theirs.w));
    add(from);
  }
};

}  // namespace attention_kernel
