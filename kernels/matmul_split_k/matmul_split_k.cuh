#pragma once

#include <tourney/family.cuh>

#include "kernels/matmul_split_k/family.cuh"

struct matmul_split_k;

template <>
struct tourney::family<matmul_split_k>
    : matmul_split_k_kernel::split_product<__half, hopper::layout::mn_major> {
  static constexpr tourney::about about{
      .id = "matmul_split_k-{m}x{k}x{n}",
      .summary = "C[m,n] = A[m,k] * B[k,n], all row-major, with k split across blocks",
      .types = "fp16",
      .source = matmul_split_k_source,
      .oldest_sm = 90,
      .newest_sm = 90};

  static constexpr auto space = matmul_split_k_kernel::split_space(
      rule{"k and n are multiples of 8", [](shape s) { return s.k % 8 == 0 && s.n % 8 == 0; }});
};
