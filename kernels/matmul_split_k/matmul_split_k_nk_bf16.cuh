#pragma once

#include <tourney/family.cuh>

#include "kernels/matmul_split_k/family.cuh"

struct matmul_split_k_nk_bf16;

template <>
struct tourney::family<matmul_split_k_nk_bf16>
    : matmul_split_k_kernel::split_product<__nv_bfloat16, hopper::layout::k_major> {
  static constexpr tourney::about about{
      .id = "matmul_split_k_nk_bf16-{m}x{k}x{n}",
      .summary = "C[m,n] = A[m,k] * B[n,k]^T, a linear layer, with k split across blocks",
      .types = "bf16",
      .source = matmul_split_k_source,
      .oldest_sm = 90,
      .newest_sm = 90};

  static constexpr auto space = matmul_split_k_kernel::split_space(rule{
      "k is a multiple of 8, and n is even", [](shape s) { return s.k % 8 == 0 && s.n % 2 == 0; }});
};
