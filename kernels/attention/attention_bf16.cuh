#pragma once

#include "kernels/attention_persistent/prefill.cuh"

namespace attention_kernel::persistent {

struct bf16_variant {
  int width = 128;
  int warpgroups = 2;
  int tile_keys = 128;
  bool q_in_registers = true;
  bool chain_items = true;
  bool packed_sums = true;

  constexpr operator kernel_knobs() const {  // NOLINT(google-explicit-constructor)
    return {width, warpgroups, tile_keys, q_in_registers, chain_items, packed_sums};
  }
};

}  // namespace attention_kernel::persistent

struct attention_bf16;

template <>
struct tourney::family<attention_bf16>
    : attention_kernel::persistent::prefill<__nv_bfloat16,
                                            attention_kernel::persistent::bf16_variant> {
  static constexpr tourney::about about{
      .id = "attention_bf16-{batch}x{heads}x{kv_heads}x{length}x{head_size}[causal{causal}]",
      .summary =
          "softmax(Q·Kᵀ/√head_size)·V for each head, causal or not; adjacent heads share K and V",
      .types = "bf16",
      .source = sources,
      .oldest_sm = 90,
      .newest_sm = 90};
  static constexpr tourney::tolerance tolerance{.relative_l2 = 0.008, .worst = 0.05};

  static constexpr auto space = attention_kernel::persistent::prefill_space<variant>(
      knob<&variant::tile_keys, 64, 128, 192>{"keys in a tile"},
      knob<&variant::packed_sums, false, true>{
          "add a tile's weights pairwise in bf16, not in fp32"},
      rule{"kv_heads divides heads, head_size is a multiple of 8 up to 128, and length and batch * "
           "heads * ceil(length / 64) are at most 2^28",
           [](shape s) { return fits(s); }},
      rule{"tile_keys * 3/4 + width * (1/2, or 3/4 with q_in_registers) <= 200, 208, 128 or 80 "
           "registers for 1 to 4 warpgroups",
           [](variant v) { return fits_registers(v); }},
      rule{"width * (warpgroups * 256 + tile_keys * 8) <= 231424 bytes",
           [](variant v) { return fits_shared(v, {.key_stages = 2, .value_stages = 2}); }},
      rule{"width * (warpgroups * 256 + tile_keys * 2 * (key_stages + value_stages)) <= 231424 "
           "bytes",
           [](variant v, options o) { return fits_shared(v, o); }});
};
