#pragma once

#include <tourney/family.cuh>

#include "kernels/matmul/dense.cuh"
#include "kernels/matmul/guesses.cuh"
#include "kernels/matmul/nk_space.cuh"

struct matmul_nk_bf16;

template <>
struct tourney::family<matmul_nk_bf16>
    : matmul_kernel::dense<__nv_bfloat16, hopper::layout::k_major> {
  static constexpr tourney::about about{
      .id = "matmul_nk_bf16-{m}x{k}x{n}",
      .summary = "C[m,n] = A[m,k] * B[n,k]^T, a linear layer, accumulated in fp32",
      .types = "bf16",
      .source = matmul_kernel::dense_source,
      .oldest_sm = 90,
      .newest_sm = 90};

  static constexpr auto space = matmul_kernel::nk_space(
      knob<&options::prefetch, false, true>{"prefetch the start of A and B into L2 during setup"},
      knob<&options::splits, 1, 2, 3, 4, 6, 8, 16>{
          "most parts into which the last wave's tiles are split along k, for blocks that would "
          "be idle"},
      knob<&options::stagger, 0, 1, 3, 7>{
          "steps along k between the starts of one cluster and the next"},
      rule{"stagger needs m <= tile_m * cluster_m, since it keeps blocks from sharing B in L2",
           [](shape s, variant v, options o) {
             return o.stagger == 0 || s.m <= v.tile_m * o.cluster_m;
           }},
      rule{"k is a multiple of 8", [](shape s) { return s.k % 8 == 0; }},
      rule{"(cluster_m - 1) * tile_m < m, so that every block of a cluster has rows",
           [](shape s, variant v, options o) { return (o.cluster_m - 1) * v.tile_m < s.m; }},
      rule{"band < 2 * ceil(m / (tile_m * cluster_m)), twice the rows of clusters",
           [](shape s, variant v, options o) {
             return o.band / 2 < ceil_div(s.m, v.tile_m * o.cluster_m);
           }});

  static auto guesses(shape s, int multiprocessors) {
    return matmul_kernel::guess_tiles({1, s.m, s.n, multiprocessors});
  }
};
