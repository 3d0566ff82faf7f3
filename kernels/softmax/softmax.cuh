#pragma once

#include "kernels/softmax/problem.cuh"

struct softmax;

template <>
struct tourney::family<softmax>
    : softmax_kernel::problem<__half, softmax_kernel::variant<4>, streaming::row_options> {
  static constexpr tourney::about about{.id = "softmax-{rows}x{cols}",
                                        .summary = summary,
                                        .types = "fp16",
                                        .source = softmax_source,
                                        .oldest_sm = 80};
  static constexpr tourney::tolerance tolerance{.relative_l2 = 1.5e-3, .worst = 4e-3};

  static constexpr auto space = streaming::row_space<__half, variant>(
      knob<&variant::wide_powers, false, true>{
          "hold the exponentials as fp32 through the reduction, rather than as fp16"},
      rule{"threads * vectors <= 8192, or 4096 with wide_powers", [](variant v, options o) {
             return o.threads <= streaming::most_threads(v.registers());
           }});
};
