#pragma once

#include "kernels/swiglu/problem.cuh"

struct swiglu_bf16;

template <>
struct tourney::family<swiglu_bf16> : swiglu_kernel::problem<__nv_bfloat16> {
  static constexpr tourney::about about{.id = "swiglu_bf16-{rows}x{cols}",
                                        .summary = summary,
                                        .types = "bf16",
                                        .source = swiglu_source,
                                        .oldest_sm = 80};
  static constexpr tourney::tolerance tolerance{.relative_l2 = 5e-3, .worst = 1e-2};
  static constexpr auto space = swiglu_kernel::space_of<swiglu_kernel::all_values>(
      rule{
          "threads <= 512 if vectors * pack_bytes > 64",
          [](variant v, options o) { return o.threads <= streaming::most_threads(v.registers()); }},
      streaming::residency_rule<options>());
};
