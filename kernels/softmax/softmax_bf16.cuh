#pragma once

#include "kernels/softmax/problem.cuh"

struct softmax_bf16;

template <>
struct tourney::family<softmax_bf16> : softmax_kernel::problem<__nv_bfloat16> {
  static constexpr tourney::about about{.id = "softmax_bf16-{rows}x{cols}",
                                        .summary = summary,
                                        .types = "bf16",
                                        .source = softmax_source,
                                        .oldest_sm = 80};
  static constexpr tourney::tolerance tolerance{.relative_l2 = 8e-3, .worst = 1.6e-2};

  static constexpr auto space = streaming::full_row_space<__nv_bfloat16, variant>(
      knob<&variant::wide_powers, false, true>{
          "hold the exponentials as fp32 through the reduction, rather than as bf16"},
      rule{"vectors <= 30, or 16 with wide_powers",
           [](variant v) { return v.vectors <= (v.wide_powers ? 16 : 30); }},
      rule{"threads, rounded up to a power of two, * vectors <= 8192, or 4096 with wide_powers",
           [](variant v, options o) {
             return o.threads <= streaming::most_threads(v.registers());
           }});
};
