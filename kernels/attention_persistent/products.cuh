#pragma once

// A warpgroup's operands in shared memory: the two products that read them, and the output that
// takes the place of the queries.

#include <tourney/family.cuh>

#include "kernels/attention/warpgroups.cuh"
#include "kernels/attention_persistent/layout.cuh"

TOURNEY_EMBED_SOURCE(persistent_attention_products_source);

namespace attention_kernel::persistent {

template <class Tiling>
class products {
  using element = typename Tiling::element;
  using value_matrix =
      hopper::descriptor<Tiling::is_fp8 ? hopper::layout::k_major : hopper::layout::mn_major>;
  static constexpr int row_bytes = Tiling::row_bytes;
  static constexpr bool q_in_registers = Tiling::knobs.q_in_registers;

 public:
  __device__ __forceinline__ products(shared_layout const& layout, int warp)
      : warp_(warp),
        first_keys_(settled(hopper::k_major<row_bytes>(shared_at(layout.keys)))),
        first_values_(settled(describe_values(layout))) {}

  __device__ __forceinline__ void take_queries(int buffer) {
    if constexpr (q_in_registers) {
#pragma unroll
      for (int step = 0; step < Tiling::score_steps; ++step) {
        hopper::load_matrices(q_[step], matrix_row(buffer, step));
      }
    } else {
      queries_ = settled(hopper::k_major<row_bytes>(queries(buffer)));
    }
  }

  /// Starts x = Q·Kᵀ.
  __device__ __forceinline__ void issue_scores(typename Tiling::scores& x, int stage) const {
    auto k = first_keys_;
    k.low += stage * (Tiling::key_bytes >> 4);
    // These zeros cost no instruction, and without them ptxas serializes the products.
#pragma unroll
    for (int at = 0; at < Tiling::keys / 2; ++at) x[at] = 0;
    hopper::pin(x);
    hopper::wgmma_fence();
#pragma unroll
    for (int step = 0; step < Tiling::score_steps; ++step) {
      auto const keys = k + Tiling::panel_offset(Tiling::keys, step * step_bytes);
      if constexpr (q_in_registers) {
        hopper::wgmma<element>(x, q_[step], keys, step > 0);
      } else {
        auto const queries = queries_ + Tiling::panel_offset(tile_queries, step * step_bytes);
        hopper::wgmma<element>(x, queries, keys, step > 0);
      }
    }
    hopper::wgmma_commit();
  }

  /// Starts out = weights·V, or adds that to it.
  template <int Count>
  __device__ __forceinline__ void issue_values(float (&out)[Count],
                                               typename Tiling::weights const& weights, int stage,
                                               bool accumulates) const {
    constexpr int panel_bytes = Tiling::value_bytes / Tiling::value_panels;
    auto v = first_values_;
    v.low += stage * (Tiling::value_bytes >> 4);
    hopper::wgmma_fence();
#pragma unroll
    for (int step = 0; step < Tiling::value_steps; ++step) {
      int const key = step * step_bytes / sizeof(element);
      int const bytes = Tiling::is_fp8
                            ? key / Tiling::panel_keys * panel_bytes + key % Tiling::panel_keys
                            : key * row_bytes;
      hopper::wgmma<element>(out, weights[step], v + bytes, step > 0 || accumulates);
    }
    hopper::wgmma_commit();
  }

  /// Normalizes the warp's rows, and writes them over their queries for TMA to store.
  __device__ __forceinline__ void stage_output(totals<Tiling> const& total, int buffer) const {
    float const inverse[2] = {__fdividef(1, total.sum[0]), __fdividef(1, total.sum[1])};
    auto const mean = [&](int at) { return total.out[at] * inverse[row_of(at)]; };
    if constexpr (Tiling::is_fp8) {
      int const lane = hopper::lane_index();
#pragma unroll
      for (int at = 0; at < Tiling::width / 2; at += 2) {
        char* const pair = place(buffer, lane / 4 + 8 * row_of(at), at / 4 * 8, lane % 4 * 2);
        *reinterpret_cast<std::uint16_t*>(pair) = pack_fp8(mean(at), mean(at + 1));
      }
    } else {
#pragma unroll
      for (int step = 0; step < Tiling::score_steps; ++step) {
        std::uint32_t words[4];
#pragma unroll
        for (int i = 0; i < 4; ++i) {
          words[i] = hopper::pack<element>(mean(8 * step + 2 * i), mean(8 * step + 2 * i + 1));
        }
        hopper::store_matrices(matrix_row(buffer, step), words);
      }
    }
    hopper::fence_async_shared();
  }

 private:
  static __device__ __forceinline__ value_matrix describe_values(shared_layout const& layout) {
    if constexpr (Tiling::is_fp8) {
      return hopper::k_major<Tiling::panel_keys>(shared_at(layout.values));
    } else {
      return hopper::mn_major<row_bytes>(shared_at(layout.values), Tiling::keys * row_bytes);
    }
  }

  __device__ __forceinline__ char* queries(int buffer) const {
    return shared_at(Tiling::queries_at(buffer, warp_ / unsigned{warpgroup_warps}));
  }

  /// Byte `column + within` of one of the warp's rows. `column` alone decides the panel.
  __device__ __forceinline__ char* place(int buffer, int row, int column, int within) const {
    int const top = warp_ % unsigned{warpgroup_warps} * warp_queries;
    return queries(buffer) + (column / row_bytes * tile_queries + top) * row_bytes +
           (hopper::swizzled<row_bytes>(row, within) ^ column % row_bytes);
  }

  /// Where this lane points `load_matrices` and `store_matrices`.
  __device__ __forceinline__ char* matrix_row(int buffer, int step) const {
    int const lane = hopper::lane_index();
    return place(buffer, lane % 16, step * step_bytes, lane / 16 * 16);
  }

  int const warp_;
  hopper::descriptor<hopper::layout::k_major> const first_keys_;
  value_matrix const first_values_;
  hopper::descriptor<hopper::layout::k_major> queries_;
  std::uint32_t q_[Tiling::score_steps][4];
};

/// Ends each panel of fp8 V with rows of ones, whose products are the sums of the weights.
template <class Tiling>
__device__ __forceinline__ void write_ones(arguments const& args) {
  constexpr std::uint32_t ones = 0x38383838;
  constexpr int chunks = 8 * Tiling::panel_keys / sizeof(uint4);
  int const places = args.chosen.value_stages * Tiling::value_panels;
  int const first = args.layout.values + Tiling::width * Tiling::panel_keys;
#pragma unroll 1
  for (int at = threadIdx.x; at < places * chunks; at += Tiling::threads) {
    int const start = first + at / chunks * (Tiling::value_bytes / Tiling::value_panels);
    shared_at<uint4>(start)[at % chunks] = {ones, ones, ones, ones};
  }
  hopper::fence_async_shared();
}

}  // namespace attention_kernel::persistent
