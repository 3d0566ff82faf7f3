#pragma once

#include "kernels/mamba2_chunk_scan/description.cuh"

struct mamba2_chunk_scan;

template <>
struct tourney::family<mamba2_chunk_scan>
    : mamba2_chunk_scan_kernel::description<__half, mamba2_chunk_scan_kernel::few_values> {
  static constexpr tourney::about about{
      .id = "mamba2_chunk_scan-b{batch}h{heads}s{steps}ds{state_size}",
      .summary = summary,
      .types = "fp16",
      .source = sources,
      .oldest_sm = 90,
      .newest_sm = 90};
};
