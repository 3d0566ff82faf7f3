#pragma once

#include "kernels/attention/problem.cuh"

struct attention;

template <>
struct tourney::family<attention> : attention_kernel::problem<__half> {
  static constexpr tourney::about about{
      .id = "attention-{batch}x{heads}x{length}x{head_size}",
      .summary = "softmax(Q·Kᵀ/√head_size)·V for each head, not causal",
      .types = "fp16",
      .source = attention_kernel::sources,
      .oldest_sm = 90,
      .newest_sm = 90};
  static constexpr tourney::tolerance tolerance{.relative_l2 = 0.002, .worst = 0.02};

  static constexpr tourney::space space{
      knob<&variant::warpgroups, 2, 3, 4>{"consumer warpgroups in a block, of 64 queries each"},
      knob<&variant::tile_keys, 64, 96, 128, 192>{"keys in a tile"},
      knob<&variant::lookahead, false, true>{"score the next tile while this one is exponentiated"},
      knob<&variant::q_in_registers, false, true>{"hold Q in registers, not shared memory"},
      knob<&variant::tensor_sums, false, true>{"sum the weights on the tensor cores"},
      knob<&variant::polynomial_eighths, 0, 2, 3>{
          "eighths of the exponentials that a polynomial computes, not the special function unit"},
      knob<&options::block_tiles, 1, 2, 3, 4, 8>{"tiles of 64 queries that a block works through"},
      knob<&options::key_splits, 1, 2, 3, 4>{"warpgroups that divide the keys for one query tile"},
      knob<&options::stages, 2, 3, 4>{"tiles of K and V in shared memory, for each key split"},
      knob<&options::take_turns, false, true>{"warpgroups issue their products in a fixed order"},
      rule{"head_size is a multiple of 8 up to 64, batch * heads < 65536, length <= 2^30, and "
           "batch * heads * length < 2^35",
           [](shape s) { return fits(s); }},
      rule{"tile_keys * (3/4, or 5/4 with lookahead) + 4 * tensor_sums + 16 * q_in_registers <= "
           "182, 102 or 54 registers for 2, 3 or 4 warpgroups",
           [](variant v) { return fits_registers(v); }},
      rule{"key_splits divides warpgroups, block_tiles * key_splits >= warpgroups, and (key_splits "
           "- 1) * tile_keys < length",
           [](shape s, variant v, options o) { return divides_work(s, v, o); }},
      rule{"warpgroups * (18432 + 8192 / key_splits) + key_splits * stages * tile_keys * 256 + "
           "2048 * tensor_sums <= 231424 bytes",
           [](variant v, options o) { return fits_shared(v, o); }}};
};
