#pragma once

// What the fp16 and fp8 attention families share on the host: all but their spaces.

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <numbers>
#include <tourney/family.cuh>
#include <vector>

#include "kernels/attention/kernel.cuh"
#include "kernels/hopper/requirements.cuh"
#include "kernels/hopper/tensor_map.cuh"

namespace attention_kernel {

struct shape {
  int batch, heads, length, head_size;
};

inline constexpr int largest_head = 64;

/// Unrolled, so that the reference keeps its rows in registers.
template <class Body>
__device__ __forceinline__ void for_each_column(int head_size, Body body) {
#pragma unroll
  for (int d = 0; d < largest_head; ++d) {
    if (d < head_size) body(d);
  }
}

/// V is [B,H,D,S] for fp8, whose products cannot transpose it. All else is [B,H,S,D].
template <class T>
struct problem {
  using shape = attention_kernel::shape;
  using variant = attention_kernel::variant;
  using options = attention_kernel::options;

  struct buffers {
    T const* q;
    T const* k;
    T const* v;
    T* out;
  };

  struct plan {
    arguments args;
    tourney::geometry size;
  };

  static constexpr bool fits(shape s) {
    return s.head_size <= largest_head && s.head_size * sizeof(T) % 16 == 0 &&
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

  static std::vector<tourney::aligned> alignments(shape, variant, options, buffers b) {
    return {{"q", b.q, 16}, {"k", b.k, 16}, {"v", b.v, 16}, {"out", b.out, 16}};
  }

  enum inputs { flat, last_peak, first_peak, waves };
  static constexpr std::array hard_inputs{"a peak at the last key", "a peak at the first key",
                                          "sharp scores that rise and fall along the keys"};

  /// In hard inputs each query starts with 8, so a key's first element adds to all its scores. A
  /// peak takes 99.9% of the weight, or 92% in fp8, but its value is zero: the output is what the
  /// other keys add, each of them too light to be a weight beside it.
  static buffers declare(shape s, tourney::tensors& make) {
    using tourney::noise;
    constexpr bool is_fp8 = sizeof(T) == 1;
    int const kind = make.hard_input();
    int const peak = s.length == 1 || kind == flat || kind == waves ? -1
                     : kind == last_peak                            ? s.length - 1
                                                                    : 0;
    float const per_score = std::sqrt(float(s.head_size)) / 8;
    float const height = std::log(float(s.length)) + (is_fp8 ? 3 : 7);
    // Outputs are averages, and over more keys than this would sink into e4m3's subnormals.
    float const spread = is_fp8 ? std::sqrt(std::max(1.0F, s.length / 8192.0F)) : 1;

    auto const queries = [=] __device__(std::size_t i, noise draws) {
      if (kind != flat && i % s.head_size == 0) return 8.0F;
      return (kind == waves ? 3 : 1) * draws.normal(i);
    };
    auto const keys = [=] __device__(std::size_t i, noise draws) {
      int const key = i / s.head_size % s.length;
      if (kind == flat || i % s.head_size != 0) return key == peak ? 0 : draws.normal(i);
      if (kind == waves) return 30 * per_score * cospif(5.0F * key / s.length);
      return key == peak ? height * per_score : 0;
    };
    auto const values = [=] __device__(std::size_t i, noise draws) {
      if (peak < 0) return spread * draws.normal(i);
      return int((is_fp8 ? i : i / s.head_size) % s.length) == peak ? 0 : 1 + draws.normal(i);
    };
    std::vector const extents{s.batch, s.heads, s.length, s.head_size};
    std::vector const transposed{s.batch, s.heads, s.head_size, s.length};
    return {make.input<T>("q", extents, queries), make.input<T>("k", extents, keys),
            make.input<T>("v", is_fp8 ? transposed : extents, values),
            make.output<T>("out", extents)};
  }

  /// The formula as it stands, by a thread for each query. Doubles have the range to spare.
  static void reference(shape s, buffers b, tourney::expected& results) {
    float* const out = results.of(b.out);
    std::size_t const length = s.length;
    int const size = s.head_size;
    tourney::for_each_index(length * s.batch * s.heads, [=] __device__(std::size_t row) {
      std::size_t const head = row / length * length * size;
      float query[largest_head];
      double total[largest_head] = {};
      double weights = 0;
      for_each_column(size, [&](int d) { query[d] = float(b.q[row * size + d]); });
      for (std::size_t key = 0; key < length; ++key) {
        float score = 0;
        for_each_column(size,
                        [&](int d) { score += query[d] * float(b.k[head + key * size + d]); });
        double const weight = exp(score / sqrt(double(size)));
        weights += weight;
        for_each_column(size, [&](int d) {
          total[d] +=
              weight * float(b.v[head + (sizeof(T) == 1 ? d * length + key : key * size + d)]);
        });
      }
      for_each_column(size, [&](int d) { out[row * size + d] = total[d] / weights; });
    });
  }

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
