#pragma once

#include "kernels/rope/problem.cuh"

struct rope;

template <>
struct tourney::family<rope> : rope_kernel::problem<__half, rope_kernel::variant> {
  static constexpr tourney::about about{
      .id = "rope-{batch}x{q_heads}x{k_heads}x{length}x{head_size}",
      .summary = summary,
      .types = "fp16",
      .source = rope_source,
      .oldest_sm = 80};
  static constexpr tourney::tolerance tolerance{.relative_l2 = 1e-3, .worst = 2e-3};
  static constexpr auto space = rope_kernel::space_of<rope_kernel::few_values>(rule{
      "threads * positions * (heads + 2) * pack_bytes <= 65536",
      [](variant v, options o) { return o.threads <= streaming::most_threads(v.registers()); }});
};
