#pragma once

#include "kernels/attention/problem.cuh"

struct fp8_attention;

template <>
struct tourney::family<fp8_attention> : attention_kernel::problem<__nv_fp8_e4m3> {
  static constexpr tourney::about about{
      .id = "fp8_attention-{batch}x{heads}x{length}x{head_size}",
      .summary = "softmax(Q·Kᵀ/√head_size)·V for each head, not causal, with both products in fp8",
      .types = "e4m3",
      .source = attention_kernel::sources,
      .oldest_sm = 90,
      .newest_sm = 90};
  static constexpr tourney::tolerance tolerance{.relative_l2 = 0.08, .worst = 0.5};

  static constexpr tourney::space space{
      knob<&variant::warpgroups, 2, 3, 4>{"consumer warpgroups in a block, of 64 queries each"},
      knob<&variant::tile_keys, 64, 128, 192, 256>{"keys in a tile"},
      knob<&variant::lookahead, false, true>{"score the next tile while this one is exponentiated"},
      knob<&variant::q_in_registers, false, true>{"hold Q in registers, not shared memory"},
      knob<&variant::linear_exp2, false, true>{"make weights by interpolating between powers of "
                                               "two, not with the special function unit"},
      knob<&options::block_tiles, 1, 2, 3, 4, 8>{"tiles of 64 queries that a block works through"},
      knob<&options::key_splits, 1, 2, 3, 4>{"warpgroups that divide the keys for one query tile"},
      knob<&options::stages, 2, 3, 4>{"tiles of K and V in shared memory, for each key split"},
      knob<&options::cluster, 1, 2>{"blocks that share K and V by multicast"},
      knob<&options::take_turns, false, true>{"warpgroups issue their products in a fixed order"},
      rule{"head_size is a multiple of 16 up to 64, batch * heads < 65536, length <= 2^30, and "
           "batch * heads * length < 2^35",
           [](shape s) { return fits(s); }},
      rule{"length is a multiple of 16", [](shape s) { return s.length % 16 == 0; }},
      rule{"tile_keys * (5/8, or 9/8 with lookahead) + 8 * q_in_registers <= 178, 98 or 50 "
           "registers for 2, 3 or 4 warpgroups",
           [](variant v) { return fits_registers(v); }},
      rule{"key_splits divides warpgroups, block_tiles * key_splits >= warpgroups, and (key_splits "
           "- 1) * tile_keys < length",
           [](shape s, variant v, options o) { return divides_work(s, v, o); }},
      rule{"warpgroups * (18432 + 4096 / key_splits) + key_splits * stages * tile_keys * 136 <= "
           "231424 bytes",
           [](variant v, options o) { return fits_shared(v, o); }}};
};
