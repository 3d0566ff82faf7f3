#pragma once

#include "kernels/attention_decode/decode.cuh"

struct attention_decode_bf16;

template <>
struct tourney::family<attention_decode_bf16>
    : attention_kernel::persistent::decode<__nv_bfloat16> {
  static constexpr tourney::about about{
      .id = "attention_decode_bf16-{batch}x{heads}x{kv_heads}x{length}x{head_size}",
      .summary =
          "softmax(q·Kᵀ/√head_size)·V for one query of each head; adjacent heads share K and V",
      .types = "bf16",
      .source = sources,
      .oldest_sm = 90,
      .newest_sm = 90};
  static constexpr tourney::tolerance tolerance{.relative_l2 = 0.008, .worst = 0.05};

  static constexpr tourney::space space{
      knob<&variant::width, 64, 96, 128>{"columns of a tile, to which a head is padded"},
      knob<&variant::tile_keys, 64, 128, 192>{"keys in a tile"},
      knob<&variant::q_in_registers, false, true>{
          "hold the queries in registers, not shared memory"},
      knob<&options::key_splits, 0, 1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64, 128>{
          "blocks that divide the keys of one head; 0 is as many as load the blocks most evenly"},
      knob_range<&options::stages, 2, attention_kernel::persistent::most_stages>{
          "tiles of K and V in shared memory; two blocks share an SM if they fit"},
      knob<&options::evict_cache, false, true>{"let L2 drop K and V first"},
      knob<&options::wide_fetch, false, true>{"L2 fetches 256 bytes at a time, not 128"},
      rule{"kv_heads divides heads, head_size is a multiple of 8 up to 128, and length and batch * "
           "heads are at most 2^28",
           [](shape s) { return fits(s); }},
      rule{"width is the least that holds head_size",
           [](shape s, variant v) { return holds_head(s, v); }},
      rule{"tile_keys * 3/4 + width * (1/2, or 3/4 with q_in_registers) <= 200 registers",
           [](variant v) { return fits_registers(v); }},
      rule{"width * (256 + 4 * stages * tile_keys) <= 231424 bytes",
           [](variant v, options o) { return fits_shared(v, o); }},
      rule{"(key_splits - 1) * tile_keys < length, and batch * heads * key_splits <= 2^28",
           [](shape s, variant v, options o) {
             return (o.key_splits - 1) * v.tile_keys < s.length &&
                    1.0 * s.batch * s.heads * o.key_splits <= 1 << 28;
           }}};
};
