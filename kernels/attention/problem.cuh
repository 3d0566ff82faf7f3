#pragma once

// What the fp16 and fp8 attention families share on the host: all but their spaces.

#include <array>
#include <cmath>
#include <cstddef>
#include <numbers>
#include <tourney/family.cuh>

#include "kernels/attention/kernel.cuh"
#include "kernels/attention/operand_family.cuh"
#include "kernels/hopper/requirements.cuh"
#include "kernels/hopper/tensor_map.cuh"

namespace attention_kernel {

struct shape {
  int batch, heads, length, head_size;
};

template <class T>
constexpr dimensions dimensions_of(shape s) {
  return {.batch = s.batch,
          .heads = s.heads,
          .kv_heads = s.heads,
          .queries = s.length,
          .keys = s.length,
          .head_size = s.head_size,
          .transposed_values = sizeof(T) == 1};
}

/// V is [B,H,D,S] for fp8, whose products cannot transpose it. All else is [B,H,S,D].
template <class T>
struct problem : operand_family<T, shape, variant, options, dimensions_of<T>> {
  using shape = attention_kernel::shape;
  using variant = attention_kernel::variant;
  using options = attention_kernel::options;
  using buffers = operands<T>;

  struct plan {
    arguments args;
    tourney::geometry size;
  };

  static constexpr bool fits(shape s) {
    return s.head_size <= tile_width && s.head_size * sizeof(T) % 16 == 0 &&
           1LL * s.batch * s.heads < 65536 && s.length <= 1 << 30 &&
           1LL * s.batch * s.heads * s.length < 1LL << 35;
  }
  static constexpr bool fits_registers(variant v) {
    return fragment_registers<T>(v) + 26 <= consumer_registers(v);
  }
  static constexpr bool divides_work(shape s, variant v, options o) {
    return v.warpgroups % o.key_splits == 0 && (o.key_splits - 1) * v.tile_keys < s.length &&
           o.block_tiles * o.key_splits >= v.warpgroups;
  }
  static constexpr bool fits_shared(variant v, options o) {
    return lay_out<T>(v, o).total <= hopper::max_shared_bytes;
  }

  static constexpr std::array hard_inputs{"a peak at the last key", "a peak at the first key",
                                          "sharp scores that rise and fall along the keys"};

  template <variant V>
  static plan prepare(shape s, options o, buffers b, tourney::scratch& /*unused*/) {
    hopper::require_sm_90a<tiling<T, V>>();
    return make_plan(s, V, o, b, tiling<T, V>::unit);
  }

  template <variant V>
  static void launch(plan const& ready, cudaStream_t stream) {
    tourney::launch_kernel(attend<tiling<T, V>>, ready.size, stream, ready.args);
  }

 private:
  static plan make_plan(shape s, variant v, options o, buffers b, float unit) {
    using tourney::ceil_div;
    constexpr int row_bytes = tile_width * sizeof(T);
    int const heads = s.batch * s.heads;
    auto const by_rows = [&](T const* data, int rows) {
      return hopper::tensor_map(data, {{s.head_size, tile_width}, {s.length, rows}, {heads, 1}},
                                row_bytes);
    };
    arguments args{};
    args.maps[arguments::q] = by_rows(b.q, tile_queries);
    if constexpr (sizeof(T) == 1) {
      // Of every 16 keys, key 4t + 2h + e lands in row 8h + 2t + e: see `exponentiate`.
      std::size_t const key = s.head_size;
      args.maps[arguments::k] =
          hopper::tensor_map(b.k,
                             {{s.head_size, tile_width},
                              {2, 2, key},
                              {4, 4, 4 * key},
                              {2, 2, 2 * key},
                              {heads * (s.length / 16), v.tile_keys / 16, 16 * key}},
                             row_bytes);
      args.maps[arguments::v] = hopper::tensor_map(
          b.v, {{s.length, panel_keys(v)}, {s.head_size, tile_width}, {heads, 1}}, panel_keys(v));
    } else {
      args.maps[arguments::k] = by_rows(b.k, v.tile_keys);
      args.maps[arguments::v] = by_rows(b.v, v.tile_keys);
    }
    args.out = b.out;
    args.length = s.length;
    args.head_size = s.head_size;
    args.scale = unit * std::numbers::log2e_v<float> / std::sqrt(static_cast<float>(s.head_size));
    args.chosen = o;
    args.layout = lay_out<T>(v, o);
    args.groups = v.warpgroups / o.key_splits;
    int const key_tiles = ceil_div(s.length, v.tile_keys);
    args.split_tiles = ceil_div(key_tiles, o.key_splits);
    args.longer_splits = key_tiles - (args.split_tiles - 1) * o.key_splits;
    int const clusters = ceil_div(s.length, tile_queries * o.block_tiles * o.cluster);
    return {args,
            {.grid = dim3(clusters * o.cluster, heads),
             .block = dim3((v.warpgroups + 1) * hopper::warpgroup_threads),
             .shared_bytes = static_cast<std::size_t>(args.layout.total),
             .cluster = dim3(o.cluster)}};
  }
};

}  // namespace attention_kernel
