#pragma once

#include <tourney/family.cuh>
#include <vector>

#include "kernels/matmul/launch.cuh"
#include "kernels/matmul/product.cuh"
#include "kernels/matmul/schedule.cuh"

namespace matmul_kernel {

inline constexpr tourney::source_files dense_source{matmul_tiling_source, matmul_source,
                                                    matmul_schedule_source, matmul_output_source};

/// A family of one product by the persistent kernel: all but its `about` and its space.
template <class T, layout LayoutB>
struct dense : product<T, LayoutB> {
  using typename product<T, LayoutB>::shape;
  using typename product<T, LayoutB>::buffers;
  using variant = matmul_kernel::variant;
  using options = matmul_kernel::options;
  using plan = matmul_kernel::plan;

  static std::vector<tourney::aligned> alignments(shape s, variant, options, buffers b) {
    return {{"a", b.a, 16}, {"b", b.b, 16}, {"c", b.c, s.n % 8 == 0 ? 16U : 2U}};
  }

  template <variant V>
  static plan prepare(shape s, options o, buffers data, tourney::scratch& workspace) {
    using tiles = tiling<T, LayoutB, V>;
    return with_dense_jobs(
        make_plan<tiles, dense_schedule<tiles>>({data.a, data.b, data.c, s.m, s.k, s.n}, o), V, o,
        workspace);
  }

  template <variant V>
  static void launch(plan const& ready, cudaStream_t stream) {
    using tiles = tiling<T, LayoutB, V>;
    tourney::launch_kernel(multiply<tiles, dense_schedule<tiles>>, ready.size, stream, ready.work);
  }
};

}  // namespace matmul_kernel
