#pragma once

#include "kernels/swiglu/problem.cuh"

struct swiglu;

template <>
struct tourney::family<swiglu> : swiglu_kernel::problem<__half> {
  static constexpr tourney::about about{.id = "swiglu-{rows}x{cols}",
                                        .summary = summary,
                                        .types = "fp16",
                                        .source = swiglu_source,
                                        .oldest_sm = 80};
  static constexpr tourney::tolerance tolerance{.relative_l2 = 1e-3, .worst = 4e-3};
  static constexpr auto space = swiglu_kernel::space_of<swiglu_kernel::few_values>();
};
