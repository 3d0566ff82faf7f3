#pragma once

#include <cmath>
#include <tourney/family.cuh>
#include <type_traits>

#include "kernels/streaming/rows.cuh"

TOURNEY_EMBED_SOURCE(softmax_source);

// A team of threads shares a row, and takes it in chunks of `vectors` 16-byte packs a thread. The
// last chunk, often the only one, waits in registers while the team reduces. Any others are read
// again afterwards, newest first.
namespace softmax_kernel {

using namespace streaming;

struct variant {
  int vectors = 4;
  bool wide_powers = false;

  /// The registers in which a thread holds its part of a row.
  constexpr int registers() const { return vectors * (wide_powers ? 8 : 4); }
};

/// A sum of exponentials, as sum * 2^shift so that it cannot overflow.
struct alignas(8) exp_sum {
  float shift = -65504 * log2_e;  // Finite, so that a run of -inf adds zero rather than NaN.
  float sum = 0;

  __device__ float sum_at(float other_shift) const { return sum * fast_exp2(shift - other_shift); }

  __device__ exp_sum across(int lanes) const {
    float const common = lane_max(shift, lanes);
    return {common, lane_sum(sum_at(common), lanes)};
  }
};

/// The exponentials of one pack, as fp32 or as fp16.
template <bool Wide>
using powers = std::conditional_t<Wide, pack<float, 32>, pack<__half>>;

/// e^x / 2^shift
__device__ inline float exponential(float x, float shift) {
  return fast_exp2(fmaf(x, log2_e, -shift));
}

/// Adds a chunk to `total`, and returns its exponentials at the total's new shift.
template <bool Wide, std::size_t Vectors>
__device__ auto absorb(std::array<pack<__half>, Vectors> const& chunk, exp_sum& total) {
  auto top = bits_as<__half2>(chunk[0].word[0]);
#pragma unroll
  for (pack<__half> const& x : chunk) {
#pragma unroll
    for (std::uint32_t const word : x.word) top = __hmax2(top, bits_as<__half2>(word));
  }
  float const shift = fmaxf(total.shift, float(__hmax(top.x, top.y)) * log2_e);
  total = {shift, total.sum_at(shift)};

  std::array<powers<Wide>, Vectors> result;
#pragma unroll
  for (std::size_t v = 0; v < Vectors; ++v) {
    auto p = chunk[v].widen();
#pragma unroll
    for (float& value : p) value = exponential(value, shift);
    total.sum += ((p[0] + p[1]) + (p[2] + p[3])) + ((p[4] + p[5]) + (p[6] + p[7]));
    result[v] = powers<Wide>::of([&](int i) { return p[i]; });
  }
  return result;
}

template <variant V>
struct tiling {
  static constexpr int vectors = V.vectors;
  static constexpr bool wide_powers = V.wide_powers;
  static constexpr int threads = most_threads(V.registers());
};

template <class Tiling, row_case Case>
__global__ void __launch_bounds__(Tiling::threads)
    softmax_rows(__half const* x, __half* y, __grid_constant__ row_layout const layout) {
  row_share<__half, exp_sum, Tiling::vectors, Case> const row(layout);
  int const last = row.last_chunk();
  row.read_ahead(x);

  exp_sum own;
  for (int chunk = 0; chunk < last; ++chunk) absorb<true>(row.peek(x, chunk, -INFINITY), own);
  auto const newest = row.load(x, last, -INFINITY);
  auto const held = absorb<Tiling::wide_powers>(newest, own);

  exp_sum const total = row.reduce(own);
  float const inverse = __fdividef(1, total.sum);

  float const scale = fast_exp2(own.shift - total.shift) * inverse;
#pragma unroll
  for (int v = 0; v < Tiling::vectors; ++v) {
    auto const p = held[v].widen();
    row.store(y, last, v, pack<__half>::of([&](int i) { return p[i] * scale; }));
  }
  for (int chunk = last - 1; chunk >= 0; --chunk) {
    auto const again = row.load(x, chunk, -INFINITY);
#pragma unroll
    for (int v = 0; v < Tiling::vectors; ++v) {
      auto const values = again[v].widen();
      auto const result = [&](int i) { return exponential(values[i], total.shift) * inverse; };
      row.store(y, chunk, v, pack<__half>::of(result));
    }
  }
}

}  // namespace softmax_kernel
