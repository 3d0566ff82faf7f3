#pragma once

#include "kernels/grouped_gemm/grouped_gemm.cuh"

#ifdef TOURNEY_CUBLAS_HEADER
#include "kernels/peers/cublas.cuh"

/// It is told the group size in advance, and never reads the offsets.
template <>
struct tourney::peer<grouped_gemm> {
  static constexpr char const* name = "cuBLAS batched";

  static launcher prepare(family<grouped_gemm>::shape s, family<grouped_gemm>::buffers data,
                          scratch& workspace) {
    if (s.skew != 1) throw error("batched cuBLAS needs groups of one size; leave out skew");
    return peers::cublas::prepare({CUDA_R_16BF, s.rows, s.k, s.n, data.a, data.b, data.c, s.groups},
                                  workspace);
  }
};
#endif
