#pragma once

// What the families of the persistent kernel share on the host.

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <numbers>
#include <tourney/family.cuh>

#include "kernels/attention/operand_family.cuh"
#include "kernels/attention_persistent/kernel.cuh"
#include "kernels/attention_persistent/transpose.cuh"
#include "kernels/hopper/requirements.cuh"
#include "kernels/hopper/residency.cuh"
#include "kernels/hopper/tensor_map.cuh"

namespace attention_kernel::persistent {

inline constexpr std::array hard_input_names{"a peak at the last key", "a peak at the first key",
                                             "sharp scores that rise and fall along the keys",
                                             "three peaks along the keys"};

/// The bounds keep every count of items, tiles and rows of panels within an `int`.
template <class T>
constexpr bool takes(dimensions s) {
  return s.kv_heads > 0 && s.heads % s.kv_heads == 0 && s.head_size <= 128 &&
         s.head_size * sizeof(T) % 16 == 0 && s.keys <= 1 << 28 &&
         1.0 * s.batch * s.heads * tourney::ceil_div(s.queries, tile_queries) <= 1 << 28;
}

constexpr bool is_narrowest(int width, int head_size) {
  return head_size <= width && (width == 64 || head_size > width - 32);
}

/// Plans a launch but for its `Work`, which may depend on the number of clusters.
template <class Tiling, class Work>
class launch_plan {
  using element = typename Tiling::element;

 public:
  /// A warpgroup's queries are 64 of the `s.queries` rows of one of the `s.heads`.
  launch_plan(dimensions s, pipeline chosen, operands<element> b, tourney::scratch& workspace,
              CUtensorMapL2promotion promotion = CU_TENSOR_MAP_L2_PROMOTION_L2_128B) {
    hopper::require_sm_90a<Tiling>();
    auto const by_rows = [&](element const* data, int heads, int rows, int box_rows) {
      return hopper::tensor_map(
          data, {{s.head_size, Tiling::panel_columns}, {rows, box_rows}, {s.batch * heads, 1}},
          Tiling::row_bytes, promotion);
    };
    args_.queries = by_rows(b.q, s.heads, s.queries, tile_queries);
    args_.out = by_rows(b.out, s.heads, s.queries, tile_queries);
    args_.keys = by_rows(b.k, s.kv_heads, s.keys, Tiling::keys);
    args_.values = Tiling::is_fp8 ? plan_transposition(s, b.v, workspace)
                                  : by_rows(b.v, s.kv_heads, s.keys, Tiling::keys);
    args_.layout = lay_out<element>(Tiling::knobs, chosen.key_stages, chosen.value_stages);
    args_.chosen = chosen;
    args_.scale = Tiling::unit * std::numbers::log2e_v<float> / std::sqrt(float(s.head_size));
    args_.causal = s.causal;
    size_ = {.grid = dim3(chosen.cluster),
             .block = dim3(Tiling::threads),
             .shared_bytes = static_cast<std::size_t>(args_.layout.total),
             .cluster = dim3(chosen.cluster)};
    size_.grid.y = hopper::resident_clusters(attend_items<Tiling, Work>, size_);
  }

  [[nodiscard]] int clusters() const { return size_.grid.y; }

  void assign(Work const& work) {
    work_ = work;
    size_.grid.y = std::min(clusters(), work.items);
  }

  void launch(cudaStream_t stream) const {
    if constexpr (Tiling::is_fp8) {
      constexpr int threads = transposition::block_threads;
      tourney::launch_kernel(
          transpose_values<Tiling>,
          {.grid = dim3(tourney::ceil_div(values_.threads, threads)), .block = dim3(threads)},
          stream, values_);
    }
    tourney::launch_kernel(attend_items<Tiling, Work>, size_, stream, args_, work_);
  }

 private:
  CUtensorMap plan_transposition(dimensions s, element const* v, tourney::scratch& workspace) {
    int const streams = s.batch * s.kv_heads;
    int const panels = tourney::ceil_div(s.keys, Tiling::keys) * Tiling::value_panels;
    std::size_t const count = std::size_t(streams) * panels * Tiling::width * Tiling::panel_keys;
    element* const transposed = workspace.take<element>(count);
    values_ = {.from = reinterpret_cast<std::uint32_t const*>(v),
               .to = reinterpret_cast<uint4*>(transposed),
               .threads = count / (transposition::thread_keys * transposition::thread_columns),
               .panels = panels,
               .length = s.keys,
               .head_size = s.head_size};
    return hopper::tensor_map(transposed,
                              {{Tiling::panel_keys, Tiling::panel_keys},
                               {panels * Tiling::width, Tiling::width},
                               {streams, 1}},
                              Tiling::panel_keys);
  }

  arguments args_{};
  Work work_{};
  transposition values_{};
  tourney::geometry size_;
};

}  // namespace attention_kernel::persistent
