#pragma once

// The items of attention with one query for each head.
//
// The heads that share K and V are the rows of a warpgroup's tile, so that they share one read of
// them. Most rows are padding, but the products still outrun memory. Where such tiles are too few
// to fill the GPU, each is split along the keys. The split that ends last joins the results, always
// in the same order, and no block waits for another.

#include <cmath>
#include <cstddef>
#include <tourney/family.cuh>

#include "kernels/attention_persistent/producers.cuh"

TOURNEY_EMBED_SOURCE(attention_decode_source);

namespace attention_kernel::persistent {

template <class Tiling>
struct key_splitting {
  using element = typename Tiling::element;
  static constexpr bool splits_keys = true;
  static_assert(Tiling::knobs.warpgroups == 1 && sizeof(element) == 2);

  int items;
  unsigned splits;
  unsigned row_tiles;  ///< Of each stream: one, unless over 64 heads share it.
  int group;           ///< Heads that share a stream.
  unsigned key_tiles;
  int length;
  int head_size;
  float* means;     ///< [all heads, splits, width]: attention over one split's keys,
  float* levels;    ///< [all heads, splits]: and log₂ of the sum of its true weights.
  unsigned* ended;  ///< [streams, row_tiles]: counts the splits, and wraps to zero.
  element* out;

  [[nodiscard]] __device__ __forceinline__ item at(int position) const {
    unsigned const stream = position / (row_tiles * splits);
    unsigned const place = position - stream * row_tiles * splits;
    int const split = place % splits;
    int const each = key_tiles / splits;
    int const longer = key_tiles % splits;
    int const tiles = each + (split < longer);
    return {static_cast<int>(stream), split * each + min(split, longer) + tiles - 1, tiles,
            static_cast<int>(place)};
  }

  [[nodiscard]] __device__ __forceinline__ share share_of(item pass, int /*warpgroup*/) const {
    share part{};
    part.tiles = pass.tiles;
    part.visible = length - pass.first_tile * Tiling::keys;
    part.split = pass.place % splits;
    part.head = pass.stream;
    part.row = pass.place / splits * tile_queries;
    return part;
  }

  [[nodiscard]] __device__ __forceinline__ bool stages_output() const { return splits == 1; }

  __device__ __forceinline__ void join(totals<Tiling> const& total, share& part) const {
    constexpr int barrier = 1;  // A single warpgroup takes no turns.
    int const rows = min(group - part.row, tile_queries);
    std::size_t const first_row = std::size_t(part.head) * group + part.row;
    publish(total, first_row, rows, part.split);
    hopper::named_sync(barrier, hopper::warpgroup_threads);
    if (threadIdx.x == 0) {
      // Through the barriers, these fences order the whole warpgroup's writes and reads.
      __threadfence();
      unsigned* const count = ended + part.head * row_tiles + part.row / tile_queries;
      part.finishes = atomicInc(count, splits - 1) == splits - 1;
      __threadfence();
    }
    hopper::named_sync(barrier, hopper::warpgroup_threads);
    if (!part.finishes) return;
    constexpr int quads = Tiling::width / 4;
#pragma unroll 1
    for (int at = threadIdx.x; at < rows * quads; at += hopper::warpgroup_threads) {
      if (at % quads * 4 < head_size) combine(first_row + at / quads, at % quads * 4);
    }
  }

 private:
  __device__ __forceinline__ void publish(totals<Tiling> const& total, std::size_t first_row,
                                          int rows, int split) const {
    int const lane = hopper::lane_index();
#pragma unroll
    for (int half = 0; half < 2; ++half) {
      int const row = threadIdx.x / hopper::warp_threads * warp_queries + lane / 4 + 8 * half;
      if (row >= rows) continue;
      std::size_t const slot = (first_row + row) * splits + split;
      if (lane % 4 == 0) levels[slot] = __log2f(total.sum[half]) - total.offset[half];
      float const inverse = __fdividef(1, total.sum[half]);
      float2* const mean = reinterpret_cast<float2*>(means + slot * Tiling::width) + lane % 4;
#pragma unroll
      for (int at = 2 * half; at < Tiling::width / 2; at += 4) {
        mean[at / 4 * 4] = {total.out[at] * inverse, total.out[at + 1] * inverse};
      }
    }
  }

  /// Writes four columns of a row. It reads a batch of splits at a time, to wait for L2 only once.
  __device__ __forceinline__ void combine(std::size_t row, int column) const {
    constexpr int batch = 16;
    float highest = -INFINITY;
    float sum = 0;
    float4 total{};
#pragma unroll 1
    for (unsigned first = 0; first < splits; first += batch) {
      std::size_t const slot = row * splits + first;
      float level[batch];
      float4 mean[batch];
#pragma unroll
      for (int at = 0; at < batch; ++at) {
        bool const exists = first + at < splits;
        auto const* const from =
            reinterpret_cast<float4 const*>(means + (slot + at) * Tiling::width + column);
        level[at] = exists ? __ldcg(levels + slot + at) : -INFINITY;
        mean[at] = exists ? __ldcg(from) : float4{};
      }
      float const before = highest;
#pragma unroll
      for (float const each : level) highest = fmaxf(highest, each);
      float const kept = fast_exp2(before - highest);
      sum *= kept;
      total = {total.x * kept, total.y * kept, total.z * kept, total.w * kept};
#pragma unroll
      for (int at = 0; at < batch; ++at) {
        float const weight = fast_exp2(level[at] - highest);
        sum += weight;
        total = {total.x + weight * mean[at].x, total.y + weight * mean[at].y,
                 total.z + weight * mean[at].z, total.w + weight * mean[at].w};
      }
    }
    float const inverse = __fdividef(1, sum);
    *reinterpret_cast<uint2*>(out + row * head_size + column) = {
        hopper::pack<element>(total.x * inverse, total.y * inverse),
        hopper::pack<element>(total.z * inverse, total.w * inverse)};
  }
};

}  // namespace attention_kernel::persistent
