#pragma once

#include "kernels/mamba2_chunk_scan/description.cuh"

struct mamba2_chunk_scan_bf16;

template <>
struct tourney::family<mamba2_chunk_scan_bf16>
    : mamba2_chunk_scan_kernel::description<__nv_bfloat16, mamba2_chunk_scan_kernel::all_values> {
  static constexpr tourney::about about{
      .id = "mamba2_chunk_scan_bf16-b{batch}h{heads}s{steps}ds{state_size}",
      .summary = summary,
      .types = "bf16",
      .source = sources,
      .oldest_sm = 90,
      .newest_sm = 90};
};
