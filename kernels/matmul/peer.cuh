#pragma once

#include "kernels/matmul/matmul.cuh"

#if __has_include(<cublas_v2.h>)
#include "kernels/peers/cublas.cuh"

template <>
struct tourney::peer<matmul> {
  static constexpr char const* name = "cuBLAS";

  static launcher prepare(family<matmul>::shape s, family<matmul>::buffers data,
                          scratch& workspace) {
    return peers::cublas::prepare({CUDA_R_16F, s.m, s.k, s.n, data.a, data.b, data.c}, workspace);
  }
};
#endif
