#pragma once

#include <tourney/family.cuh>

#include "kernels/streaming/rows.cuh"

TOURNEY_EMBED_SOURCE(rms_norm_source);

// A team of threads shares a row, and takes it in chunks of `vectors` 16-byte packs a thread. The
// last chunk, often the only one, waits in registers while the team reduces. Any others are read
// again afterwards, newest first.
namespace rms_norm_kernel {

using namespace streaming;

struct variant {
  int vectors = 4;
  bool early_weights = true;

  /// The registers in which a thread holds its part of a row.
  constexpr int registers() const { return vectors * (early_weights ? 8 : 4); }
};

inline constexpr float epsilon = 1e-5F;

struct alignas(8) square_sum {
  float sum = 0;

  template <class T, std::size_t Vectors>
  __device__ void absorb(std::array<pack<T>, Vectors> const& chunk) {
#pragma unroll
    for (pack<T> const& packed : chunk) {
      auto const x = packed.widen();
#pragma unroll
      for (int i = 0; i < pack<T>::size; i += 4) {
        sum += x[i] * x[i] + x[i + 1] * x[i + 1] + x[i + 2] * x[i + 2] + x[i + 3] * x[i + 3];
      }
    }
  }

  __device__ square_sum across(int lanes) const { return {lane_sum(sum, lanes)}; }
};

template <variant V>
struct tiling {
  static constexpr int vectors = V.vectors;
  static constexpr bool early_weights = V.early_weights;
  static constexpr int threads = most_threads(V.registers());
};

// Without the 1, the compiler saves registers by holding some loads back until others arrive.
template <class T, class Tiling, class Layout, row_case Case>
__global__ void __launch_bounds__(Tiling::threads, 1)
    normalize_rows(T const* x, T const* weight, T* y, __grid_constant__ Layout const layout) {
  row_share<T, square_sum, Tiling::vectors, Case, Layout> const row(layout);
  int const last = row.last_chunk();
  row.read_ahead(x);  // After the loads, it slows rows that a cluster shares by a seventh.

  square_sum own;
  for (int chunk = 0; chunk < last; ++chunk) own.absorb(row.peek(x, chunk, 0));
  auto held = row.load(x, last, 0);
  decltype(held) weights;
  if constexpr (Tiling::early_weights) weights = row.load_columns(weight, last);
  own.absorb(held);

  float const scale = rsqrtf(__fdividef(row.reduce(own).sum, float(layout.cols)) + epsilon);

  for (int chunk = last; chunk >= 0; --chunk) {
    if (chunk < last) held = row.load(x, chunk, 0);
    if (chunk < last && Tiling::early_weights) weights = row.load_columns(weight, chunk);
#pragma unroll
    for (int v = 0; v < Tiling::vectors; ++v) {
      auto const values = held[v].widen_after(scale);
      auto const gains = (Tiling::early_weights ? weights[v] : row.load_columns(weight, chunk, v))
                             .widen_after(scale);
      row.store(y, chunk, v, pack<T>::of([&](int i) { return values[i] * scale * gains[i]; }));
    }
  }
}

}  // namespace rms_norm_kernel
