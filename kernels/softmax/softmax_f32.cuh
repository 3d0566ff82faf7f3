#pragma once

#include "kernels/softmax/problem.cuh"

struct softmax_f32;

template <>
struct tourney::family<softmax_f32> : softmax_kernel::problem<float> {
  static constexpr tourney::about about{.id = "softmax_f32-{rows}x{cols}",
                                        .summary = summary,
                                        .types = "fp32",
                                        .source = softmax_source,
                                        .oldest_sm = 80};
  static constexpr tourney::tolerance tolerance{.relative_l2 = 5e-6, .worst = 2e-5};

  static constexpr auto space = streaming::full_row_space<float, variant>(rule{
      "threads, rounded up to a power of two, * vectors <= 8192",
      [](variant v, options o) { return o.threads <= streaming::most_threads(v.registers()); }});
};
