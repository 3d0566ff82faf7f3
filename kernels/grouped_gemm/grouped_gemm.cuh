#pragma once

#include <tourney/family.cuh>

#include "kernels/grouped_gemm/kernel.cuh"
#include "kernels/grouped_gemm/problem.cuh"
#include "kernels/hopper/requirements.cuh"

namespace grouped_gemm_kernel {

struct small_groups {
  int groups;
  int rows;  ///< The mean for a group.
  int k = 256;
  int n = 128;
  int skew = 1;

  [[nodiscard]] constexpr long long all_rows() const { return 1LL * groups * rows; }
};

}  // namespace grouped_gemm_kernel

struct grouped_gemm;

template <>
struct tourney::family<grouped_gemm>
    : grouped_gemm_kernel::grouped_product<grouped_gemm_kernel::small_groups,
                                           hopper::layout::mn_major> {
  static constexpr tourney::about about{
      .id = "grouped_gemm-g{groups}m{rows}[k{k}][n{n}][skew{skew}]",
      .summary =
          "C = A * B[g] for each group g of the rows of A[groups*rows,k], with B[groups,k,n] and "
          "the groups' row offsets on the device; groups are even at skew 1, and uneven or empty "
          "above it",
      .types = "bf16",
      .source = grouped_gemm_source,
      .oldest_sm = 90,
      .newest_sm = 90};

  using variant = grouped_gemm_kernel::variant;
  using options = grouped_gemm_kernel::options;
  static constexpr tourney::space space{
      knob<&variant::tile_m, 16, 32, 64>{"rows of C in a block's tile"},
      knob<&variant::tile_n, 16, 32, 64, 128>{"columns of C in a block's tile"},
      knob<&variant::tile_k, 64, 128, 256>{"depth of one pipeline stage"},
      knob<&variant::load, hopper::loader::tma, hopper::loader::cp_async>{
          "how A and B reach shared memory"},
      knob<&options::stages, 1, 2, 3, 4>{"stages in shared memory"},
      knob<&options::guess_group, false, true>{
          "start on the group that even sizes would give, before the offsets arrive"},
      knob<&options::prefetch, false, true>{"prefetch A and B into L2 before the offsets arrive"},
      knob<&options::rows_first, false, true>{"number the blocks down C rather than across it"},
      knob<&options::staged_store, false, true>{"widen the stores of C through shared memory"},
      rule{"k and n are multiples of 8", [](shape s) { return s.k % 8 == 0 && s.n % 8 == 0; }},
      rule{"ceil(groups * rows / tile_m) and ceil(n / tile_n) are at most 65535",
           [](shape s, variant v) {
             return 1LL * s.groups * s.rows <= 65535 * v.tile_m && s.n <= 65535 * v.tile_n;
           }},
      rule{"stages <= ceil(k / tile_k)",
           [](shape s, variant v, options o) { return o.stages <= ceil_div(s.k, v.tile_k); }},
      rule{"stages * (tile_m + tile_n) * tile_k * 2 <= 204800 bytes", [](variant v, options o) {
             return o.stages * (v.tile_m + v.tile_n) * v.tile_k * 2 <= 204800;
           }}};

  static std::vector<aligned> alignments(shape, variant, options o, buffers b) {
    return {{"a", b.a, 16},
            {"b", b.b, 16},
            {"offsets", b.offsets, 4},
            {"c", b.c, o.staged_store ? 16U : 4U}};
  }

  struct plan {
    grouped_gemm_kernel::problem problem;
    geometry size;
  };

  template <variant V>
  static plan prepare(shape s, options o, buffers data, scratch& /*workspace*/) {
    hopper::require_sm_90a<grouped_gemm_kernel::tiling<V>>();
    hopper::require_addressable("k", s.k);
    return make_plan(s, V, o, data);
  }

  template <variant V>
  static void launch(plan const& ready, cudaStream_t stream) {
    using namespace grouped_gemm_kernel;
    launch_kernel(multiply<tiling<V>>, ready.size, stream, ready.problem);
  }

 private:
  static plan make_plan(shape s, variant v, options o, buffers data) {
    int const total = s.groups * s.rows;
    int const down = ceil_div(total, v.tile_m);
    int const across = ceil_div(s.n, v.tile_n);
    return {{.chosen = o,
             .groups = s.groups,
             .groups_per_row = 1.0F / static_cast<float>(s.rows),
             .offsets = data.offsets,
             .c = data.c,
             .in = {data.a, data.b, total, s.k, s.n, s.groups, tile_of(v)}},
            {.grid = o.rows_first ? dim3(down, across) : dim3(across, down),
             .block = dim3(hopper::warpgroup_threads),
             .shared_bytes = std::size_t(shared_bytes(v, o.stages))}};
  }
};
