#pragma once

#include "kernels/attention_persistent/prefill.cuh"

namespace attention_kernel::persistent {

struct fp8_variant {
  int width = 128;
  int warpgroups = 2;
  int tile_keys = 192;
  bool q_in_registers = true;
  bool chain_items = true;
  bool linear_exp2 = true;

  constexpr operator kernel_knobs() const {  // NOLINT(google-explicit-constructor)
    return {.width = width,
            .warpgroups = warpgroups,
            .tile_keys = tile_keys,
            .q_in_registers = q_in_registers,
            .chain_items = chain_items,
            .linear_exp2 = linear_exp2};
  }
};

}  // namespace attention_kernel::persistent

struct fp8_attention_gqa;

template <>
struct tourney::family<fp8_attention_gqa>
    : attention_kernel::persistent::prefill<__nv_fp8_e4m3,
                                            attention_kernel::persistent::fp8_variant> {
  static constexpr tourney::about about{
      .id = "fp8_attention_gqa-{batch}x{heads}x{kv_heads}x{length}x{head_size}[causal{causal}]",
      .summary =
          "softmax(Q·Kᵀ/√head_size)·V for each head, causal or not, with both products in fp8; "
          "adjacent heads share K and V",
      .types = "e4m3",
      .source = sources,
      .oldest_sm = 90,
      .newest_sm = 90};
  static constexpr tourney::tolerance tolerance{.relative_l2 = 0.08, .worst = 0.5};

  static constexpr auto space = attention_kernel::persistent::prefill_space<variant>(
      knob<&variant::tile_keys, 64, 128, 192, 256>{"keys in a tile"},
      knob<&variant::linear_exp2, false, true>{"make weights by interpolating between powers of "
                                               "two, not with the special function unit"},
      rule{"kv_heads divides heads, head_size is a multiple of 16 up to 128, and length and batch "
           "* heads * ceil(length / 64) are at most 2^28",
           [](shape s) { return fits(s); }},
      rule{"tile_keys * 5/8 + width * (1/2, or 5/8 with q_in_registers) <= 196, 204, 124 or 76 "
           "registers for 1 to 4 warpgroups, and tile_keys <= 192 for 1",
           [](variant v) { return fits_registers(v); }},
      rule{"warpgroups * (width * 384 + 2048) + tile_keys * (key_stages * width + value_stages * "
           "(width + 8)) <= 231424 bytes",
           [](variant v, options o) { return fits_shared(v, o); }});
};
