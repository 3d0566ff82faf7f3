#pragma once

#include "kernels/rms_norm/problem.cuh"

struct rms_norm;

template <>
struct tourney::family<rms_norm> : rms_norm_kernel::problem<float, streaming::row_options> {
  static constexpr tourney::about about{.id = "rms_norm-{rows}x{cols}",
                                        .summary = summary,
                                        .types = "fp32",
                                        .source = rms_norm_source,
                                        .oldest_sm = 80};
  static constexpr tourney::tolerance tolerance{.relative_l2 = 2e-6, .worst = 5e-6};

  static constexpr auto space = streaming::row_space<float, variant>(
      early_weights_knob,
      rule{"threads * vectors <= 8192, or 4096 with early_weights", [](variant v, options o) {
             return o.threads <= streaming::most_threads(v.registers());
           }});
};
