#pragma once

#include "kernels/rope/problem.cuh"

struct rope_bf16;

template <>
struct tourney::family<rope_bf16>
    : rope_kernel::problem<__nv_bfloat16, rope_kernel::many_heads_variant> {
  static constexpr tourney::about about{
      .id = "rope_bf16-{batch}x{q_heads}x{k_heads}x{length}x{head_size}",
      .summary = summary,
      .types = "bf16",
      .source = rope_source,
      .oldest_sm = 80};
  static constexpr tourney::tolerance tolerance{.relative_l2 = 5e-3, .worst = 8e-3};
  static constexpr auto space = rope_kernel::space_of<rope_kernel::all_values>(
      streaming::all_resident_threads<options>{
          "most threads on an SM at once; fewer keep DRAM accesses closer to address order"},
      rule{"positions * (heads + 2) * pack_bytes <= 256",
           [](variant v) { return v.registers() <= 128; }},
      rule{
          "threads, rounded up to a power of two, * positions * (heads + 2) * pack_bytes <= 65536",
          [](variant v, options o) { return o.threads <= streaming::most_threads(v.registers()); }},
      rule{"heads <= 5 with pack_bytes of 4, whose addresses take more registers than their data",
           [](variant v) { return v.pack_bytes > 4 || v.heads <= 5; }},
      rule{"threads <= resident_threads",
           [](options o) { return o.threads <= o.resident_threads; }},
      streaming::residency_rule<options>());
};
