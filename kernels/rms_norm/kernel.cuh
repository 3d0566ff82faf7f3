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

  template <std::size_t Vectors>
  __device__ void absorb(std::array<pack<float>, Vectors> const& chunk) {
#pragma unroll
    for (pack<float> const& packed : chunk) {
      auto const x = packed.widen();
      sum += x[0] * x[0] + x[1] * x[1] + x[2] * x[2] + x[3] * x[3];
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
template <class Tiling, row_case Case>
__global__ void __launch_bounds__(Tiling::threads, 1)
    normalize_rows(float const* x, float const* weight, float* y,
                   __grid_constant__ row_layout const layout) {
  row_share<float, square_sum, Tiling::vectors, Case> const row(layout);
  int const last = row.last_chunk();
  row.read_ahead(x);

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
      auto const values = held[v].widen();
      auto const gains =
          (Tiling::early_weights ? weights[v] : row.load_columns(weight, chunk, v)).widen();
      row.store(y, chunk, v, pack<float>::of([&](int i) { return values[i] * scale * gains[i]; }));
    }
  }
}

}  // namespace rms_norm_kernel
