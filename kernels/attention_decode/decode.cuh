#pragma once

// Attention with one query for each head, in bf16 or fp16: all of a family but its space.

#include <algorithm>
#include <cstddef>
#include <tourney/family.cuh>

#include "kernels/attention_decode/splits.cuh"
#include "kernels/attention_persistent/plan.cuh"

namespace attention_kernel::persistent {

struct decode_shape {
  int batch, heads, kv_heads, length, head_size;
};

struct decode_variant {
  int width = 128;
  int tile_keys = 128;
  bool q_in_registers = true;

  constexpr operator kernel_knobs() const {  // NOLINT(google-explicit-constructor)
    return {.width = width,
            .warpgroups = 1,
            .tile_keys = tile_keys,
            .q_in_registers = q_in_registers,
            .chain_items = false};
  }
};

struct decode_options {
  int key_splits = 0;
  int stages = 3;
  bool evict_cache = true;
  bool wide_fetch = false;
};

/// The splits that leave the busiest block the fewest keys, if a join takes as long as 256 of them.
constexpr int fewest_keys_splits(int row_tiles, int key_tiles, int tile_keys, int blocks) {
  using tourney::ceil_div;
  auto const cost = [&](int splits) {
    return ceil_div(1LL * row_tiles * splits, blocks) *
           (ceil_div(key_tiles, splits) * tile_keys + (splits > 1 ? 256 : 0));
  };
  int best = 1;
  for (int splits = 2; splits <= std::min({key_tiles, blocks, (1 << 28) / row_tiles}); ++splits) {
    if (cost(splits) < cost(best)) best = splits;
  }
  return best;
}

constexpr dimensions dimensions_of(decode_shape s) {
  return {.batch = s.batch,
          .heads = s.heads,
          .kv_heads = s.kv_heads,
          .queries = 1,
          .keys = s.length,
          .head_size = s.head_size};
}

template <class T>
struct decode : operand_family<T, decode_shape, decode_variant, decode_options, dimensions_of> {
  using shape = decode_shape;
  using variant = decode_variant;
  using options = decode_options;
  using buffers = operands<T>;

  template <variant V>
  using tiling_of = tiling<T, kernel_knobs(V)>;
  template <variant V>
  using plan = launch_plan<tiling_of<V>, key_splitting<tiling_of<V>>>;

  static constexpr auto hard_inputs = hard_input_names;
  static constexpr tourney::source_files sources = sources_with(attention_decode_source);

  static constexpr bool fits(shape s) { return takes<T>(dimensions_of(s)); }
  static constexpr bool holds_head(shape s, variant v) {
    return is_narrowest(v.width, s.head_size);
  }
  static constexpr bool fits_registers(variant v) { return persistent::fits_registers<T>(v); }
  static constexpr bool fits_shared(variant v, options o) {
    return persistent::fits_shared<T>(v, o.stages, o.stages);
  }

  static constexpr bool is_empty(shape s) {
    return s.batch == 0 || s.heads == 0 || s.head_size == 0;
  }

  template <variant V>
  static plan<V> prepare(shape s, options o, buffers b, tourney::scratch& workspace) {
    using tourney::ceil_div;
    int const group = s.heads / s.kv_heads;
    dimensions heads_as_rows = dimensions_of(s);
    heads_as_rows.heads = s.kv_heads;
    heads_as_rows.queries = group;
    pipeline const chosen{
        .key_stages = o.stages,
        .value_stages = o.stages,
        .of_keys = o.evict_cache ? hopper::eviction::first : hopper::eviction::normal};
    plan<V> ready(heads_as_rows, chosen, b, workspace, hopper::fetch_width(o.wide_fetch));

    key_splitting<tiling_of<V>> work{};
    work.row_tiles = ceil_div(group, tile_queries);
    work.group = group;
    work.key_tiles = ceil_div(s.length, V.tile_keys);
    int const all_row_tiles = s.batch * s.kv_heads * work.row_tiles;
    work.splits = o.key_splits > 0 ? o.key_splits
                                   : fewest_keys_splits(all_row_tiles, work.key_tiles, V.tile_keys,
                                                        ready.clusters());
    work.items = all_row_tiles * work.splits;
    work.length = s.length;
    work.head_size = s.head_size;
    work.out = b.out;
    if (work.splits > 1) {
      std::size_t const slots = std::size_t(s.batch) * s.heads * work.splits;
      work.means = workspace.take<float>(slots * V.width);
      work.levels = workspace.take<float>(slots);
      work.ended = workspace.take_zeroed<unsigned>(all_row_tiles);
    }
    ready.assign(work);
    return ready;
  }

  template <variant V>
  static void launch(plan<V> const& ready, cudaStream_t stream) {
    ready.launch(stream);
  }
};

}  // namespace attention_kernel::persistent
