#pragma once

#include <algorithm>
#include <tourney/family.cuh>
#include <vector>

#include "kernels/grouped_gemm/problem.cuh"
#include "kernels/grouped_gemm/schedule.cuh"
#include "kernels/matmul/guesses.cuh"
#include "kernels/matmul/launch.cuh"
#include "kernels/matmul/nk_space.cuh"

namespace grouped_gemm_kernel {

struct experts {
  int groups;
  int rows;  ///< Of all groups together.
  int k, n;
  int skew = 1;

  [[nodiscard]] constexpr int all_rows() const { return rows; }
};

}  // namespace grouped_gemm_kernel

struct grouped_gemm_nk_bf16;

template <>
struct tourney::family<grouped_gemm_nk_bf16>
    : grouped_gemm_kernel::grouped_product<grouped_gemm_kernel::experts, hopper::layout::k_major> {
  static constexpr tourney::about about{
      .id = "grouped_gemm_nk_bf16-{groups}x{rows}x{k}x{n}[skew{skew}]",
      .summary =
          "C = A * B[g]^T for each group g of the rows of A[rows,k], with B[groups,n,k] and "
          "the groups' row offsets on the device; groups are even at skew 1, and uneven or empty "
          "above it",
      .types = "bf16",
      .source = {matmul_tiling_source, matmul_source, matmul_schedule_source,
                 grouped_schedule_source, matmul_output_source},
      .oldest_sm = 90,
      .newest_sm = 90};

  using variant = matmul_kernel::variant;
  using options = matmul_kernel::options;
  static constexpr auto space = matmul_kernel::nk_space(
      rule{"k is a multiple of 8", [](shape s) { return s.k % 8 == 0; }},
      rule{"groups * n <= 2^30", [](shape s) { return 1LL * s.groups * s.n <= 1 << 30; }},
      rule{"(cluster_m - 1) * tile_m * groups < rows, so that a usual cluster's blocks all have "
           "rows",
           [](shape s, variant v, options o) {
             return (o.cluster_m - 1LL) * v.tile_m * s.groups < s.rows;
           }});

  static auto guesses(shape s, int multiprocessors) {
    return matmul_kernel::guess_tiles({s.groups, ceil_div(s.rows, s.groups), s.n, multiprocessors});
  }

  static std::vector<aligned> alignments(shape s, variant, options, buffers b) {
    return {{"a", b.a, 16},
            {"b", b.b, 16},
            {"offsets", b.offsets, 4},
            {"c", b.c, s.n % 8 == 0 ? 16U : 2U}};
  }

  using plan = matmul_kernel::plan;

  template <variant V>
  using tiles = matmul_kernel::tiling<bf16, hopper::layout::k_major, V>;

  template <variant V>
  static plan prepare(shape s, options o, buffers data, scratch& /*workspace*/) {
    using namespace matmul_kernel;
    plan ready = make_plan<tiles<V>, grouped_schedule<tiles<V>>>(
        {data.a, data.b, data.c, s.rows, s.k, s.n, s.groups}, o);
    ready.work.groups = s.groups;
    ready.work.offsets = data.offsets;
    // Each group can end inside a patch.
    long long const most_patches = (ready.work.patch_rows + s.groups - 1LL) * ready.work.patch_cols;
    ready.size.grid.z = std::min<long long>(ready.size.grid.z, most_patches);
    return ready;
  }

  template <variant V>
  static void launch(plan const& ready, cudaStream_t stream) {
    using namespace matmul_kernel;
    launch_kernel(multiply<tiles<V>, grouped_schedule<tiles<V>>>, ready.size, stream, ready.work);
  }
};
