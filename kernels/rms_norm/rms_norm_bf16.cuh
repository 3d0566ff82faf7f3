#pragma once

#include "kernels/rms_norm/problem.cuh"

struct rms_norm_bf16;

template <>
struct tourney::family<rms_norm_bf16> : rms_norm_kernel::problem<__nv_bfloat16> {
  static constexpr tourney::about about{.id = "rms_norm_bf16-{rows}x{cols}",
                                        .summary = summary,
                                        .types = "bf16",
                                        .source = rms_norm_source,
                                        .oldest_sm = 80};
  static constexpr tourney::tolerance tolerance{.relative_l2 = 5e-3, .worst = 8e-3};

  static constexpr auto space = streaming::full_row_space<__nv_bfloat16, variant>(
      early_weights_knob,
      rule{"vectors <= 16 with early_weights", [](variant v) { return v.registers() <= 128; }},
      rule{"threads, rounded up to a power of two, * vectors <= 8192, or 4096 with early_weights",
           [](variant v, options o) {
             return o.threads <= streaming::most_threads(v.registers());
           }});
};
