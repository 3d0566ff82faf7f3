#pragma once

// Attention with as many queries as keys, in any type: all of a family but its space.

#include <algorithm>
#include <tourney/family.cuh>

#include "kernels/attention_persistent/plan.cuh"
#include "kernels/attention_persistent/schedule.cuh"

namespace attention_kernel::persistent {

struct prefill_shape {
  int batch, heads, kv_heads, length, head_size;
  bool causal = false;
};

struct prefill_options {
  int key_stages = 3;
  int value_stages = 2;
  int cluster = 2;
  int section_mib = 16;
  bool take_turns = true;
  bool evict_queries = false;
};

constexpr dimensions dimensions_of(prefill_shape s) {
  return {.batch = s.batch,
          .heads = s.heads,
          .kv_heads = s.kv_heads,
          .queries = s.length,
          .keys = s.length,
          .head_size = s.head_size,
          .causal = s.causal};
}

/// The knobs and rules that every type has, around those that depend on it.
template <class Variant, class TileKeys, class Weights, class ShapeRule, class... SizeRules>
constexpr auto prefill_space(TileKeys tile_keys, Weights weights, ShapeRule shape_rule,
                             SizeRules... size_rules) {
  using tourney::knob;
  using tourney::rule;
  return tourney::space{
      knob<&Variant::width, 64, 96, 128>{"columns of a tile, to which a head is padded"},
      knob<&Variant::warpgroups, 1, 2, 3, 4>{"consumer warpgroups in a block, of 64 queries each"},
      tile_keys,
      knob<&Variant::q_in_registers, false, true>{"hold Q in registers, not shared memory"},
      knob<&Variant::chain_items, false, true>{
          "score a block's next queries during the last product of the previous ones"},
      weights,
      knob<&prefill_options::key_stages, 2, 3, 4, 6>{"tiles of K in shared memory"},
      knob<&prefill_options::value_stages, 2, 3, 4, 6>{"tiles of V in shared memory"},
      knob<&prefill_options::cluster, 1, 2, 4>{"blocks that share K and V by multicast"},
      knob<&prefill_options::section_mib, 4, 8, 16, 32, 64>{
          "MiB of K and V that the GPU works on at a time"},
      knob<&prefill_options::take_turns, false, true>{
          "warpgroups issue their products in a fixed order"},
      knob<&prefill_options::evict_queries, false, true>{"let L2 drop Q and the output first"},
      shape_rule,
      rule{"width is the least that holds head_size",
           [](prefill_shape s, Variant v) { return is_narrowest(v.width, s.head_size); }},
      size_rules...,
      rule{"take_turns needs 2 warpgroups or more",
           [](Variant v, prefill_options o) { return v.warpgroups > 1 || !o.take_turns; }}};
}

/// A `Variant` converts to `kernel_knobs`.
template <class T, class Variant>
struct prefill : operand_family<T, prefill_shape, Variant, prefill_options, dimensions_of> {
  using shape = prefill_shape;
  using variant = Variant;
  using options = prefill_options;
  using buffers = operands<T>;

  template <variant V>
  using plan = launch_plan<tiling<T, kernel_knobs(V)>, schedule<V.tile_keys>>;

  static constexpr auto hard_inputs = hard_input_names;
  static constexpr tourney::source_files sources =
      sizeof(T) == 1 ? sources_with(persistent_attention_schedule_source,
                                    persistent_attention_transpose_source)
                     : sources_with(persistent_attention_schedule_source);

  static constexpr bool fits(shape s) { return takes<T>(dimensions_of(s)); }
  static constexpr bool fits_registers(variant v) { return persistent::fits_registers<T>(v); }
  static constexpr bool fits_shared(variant v, options o) {
    return persistent::fits_shared<T>(v, o.key_stages, o.value_stages);
  }

  static constexpr bool is_empty(shape s) {
    return s.batch == 0 || s.heads == 0 || s.length == 0 || s.head_size == 0;
  }

  template <variant V>
  static plan<V> prepare(shape s, options o, buffers b, tourney::scratch& workspace) {
    using tourney::ceil_div;
    pipeline const chosen{
        .key_stages = o.key_stages,
        .value_stages = o.value_stages,
        .cluster = o.cluster,
        .take_turns = o.take_turns,
        .of_queries = o.evict_queries ? hopper::eviction::first : hopper::eviction::normal};
    schedule<V.tile_keys> work{};
    work.streams = s.batch * s.kv_heads;
    work.group = s.heads / s.kv_heads;
    work.stream_units = ceil_div(s.length, tile_queries) * work.group;
    work.item_units = V.warpgroups * o.cluster;
    work.stream_items = ceil_div(work.stream_units, work.item_units);
    work.items = work.streams * work.stream_items;
    work.length = s.length;
    work.causal = s.causal;
    plan<V> ready(dimensions_of(s), chosen, b, workspace);
    long long const stream_bytes = 2LL * s.length * s.head_size * sizeof(T);
    work.choose_sections(std::max(1LL, (1LL * o.section_mib << 20) / stream_bytes),
                         ready.clusters());
    ready.assign(work);
    return ready;
  }

  template <variant V>
  static void launch(plan<V> const& ready, cudaStream_t stream) {
    ready.launch(stream);
  }
};

}  // namespace attention_kernel::persistent
