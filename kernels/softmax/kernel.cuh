#pragma once

#include <cfloat>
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

template <int DefaultVectors>
struct variant {
  int vectors = DefaultVectors;
  bool wide_powers = false;

  /// The registers in which a thread holds its part of a row.
  constexpr int registers() const { return vectors * (wide_powers ? 8 : 4); }
};

/// Exponentials relative to a shift, which is the largest element so far. Subtracting it first
/// makes that element's exponent exactly zero, even if it is a mask such as -1e30.
template <class T>
struct shifted {
  static constexpr float least = -FLT_MAX;
  __device__ static float shift_for(float top) { return top; }
  __device__ static float exponential(float x, float shift) {
    return fast_exp2((x - shift) * log2_e);
  }
  __device__ static float ratio(float shift, float other) { return exponential(shift, other); }
};

/// In fp16's range, a shift rounded to base 2 is off by at most 2^-8. That saves an instruction.
template <>
struct shifted<__half> {
  static constexpr float least = -65504 * log2_e;
  __device__ static float shift_for(float top) { return top * log2_e; }
  __device__ static float exponential(float x, float shift) {
    return fast_exp2(fmaf(x, log2_e, -shift));
  }
  __device__ static float ratio(float shift, float other) { return fast_exp2(shift - other); }
};

/// A sum of exponentials, relative to a shift so that it cannot overflow.
template <class T>
struct alignas(8) exp_sum {
  float shift = shifted<T>::least;  // Finite, so that a run of -inf adds zero rather than NaN.
  float sum = 0;

  __device__ float sum_at(float other) const { return sum * shifted<T>::ratio(shift, other); }

  __device__ exp_sum across(int lanes) const {
    float const common = lane_max(shift, lanes);
    return {common, lane_sum(sum_at(common), lanes)};
  }
};

/// The exponentials of one pack, as fp32 or as T.
template <class T, bool Wide>
using powers = std::conditional_t<Wide, pack<float, 4 * pack<T>::size>, pack<T>>;

template <class T, std::size_t Vectors>
__device__ float largest(std::array<pack<T>, Vectors> const& chunk) {
  using word_type = std::conditional_t<sizeof(T) == 2, pair_of<T>, float>;
  auto top = bits_as<word_type>(chunk[0].word[0]);
#pragma unroll
  for (pack<T> const& x : chunk) {
#pragma unroll
    for (std::uint32_t const word : x.word) {
      if constexpr (sizeof(T) == 2) {
        top = __hmax2(top, bits_as<word_type>(word));
      } else {
        top = fmaxf(top, bits_as<word_type>(word));
      }
    }
  }
  if constexpr (sizeof(T) == 2) {
    return float(__hmax(top.x, top.y));
  } else {
    return top;
  }
}

__device__ inline float sum_of(std::array<float, 4> const& p) {
  return (p[0] + p[1]) + (p[2] + p[3]);
}
__device__ inline float sum_of(std::array<float, 8> const& p) {
  return ((p[0] + p[1]) + (p[2] + p[3])) + ((p[4] + p[5]) + (p[6] + p[7]));
}

/// Adds a chunk to `total`, and returns its exponentials at the total's new shift.
template <bool Wide, bool SumsRounded = false, class T, std::size_t Vectors>
__device__ auto absorb(std::array<pack<T>, Vectors> const& chunk, exp_sum<T>& total) {
  float const top = largest(chunk);
  float const shift = fmaxf(total.shift, shifted<T>::shift_for(top));
  total = {shift, total.sum_at(shift)};

  std::array<powers<T, Wide>, Vectors> result;
#pragma unroll
  for (std::size_t v = 0; v < Vectors; ++v) {
    auto p = chunk[v].widen();
#pragma unroll
    for (float& value : p) value = shifted<T>::exponential(value, shift);
    if constexpr (!SumsRounded) total.sum += sum_of(p);
    result[v] = powers<T, Wide>::of([&](int i) { return p[i]; });
    if constexpr (SumsRounded) total.sum += sum_of(result[v].widen());
  }
  return result;
}

template <int Vectors, bool WidePowers>
struct tiling {
  static constexpr int vectors = Vectors;
  static constexpr bool wide_powers = WidePowers;
  static constexpr int threads = most_threads(variant<Vectors>{Vectors, WidePowers}.registers());
};

template <class T, class Tiling, class Layout, row_case Case>
__global__ void __launch_bounds__(Tiling::threads)
    softmax_rows(T const* x, T* y, __grid_constant__ Layout const layout) {
  row_share<T, exp_sum<T>, Tiling::vectors, Case, Layout> const row(layout);
  int const last = row.last_chunk();
  row.read_ahead(x);

  exp_sum<T> own;
  for (int chunk = 0; chunk < last; ++chunk) absorb<true>(row.peek(x, chunk, -INFINITY), own);
  auto const newest = row.load(x, last, -INFINITY);
  // Otherwise the compiler puts off this case's rounding until after the reduction, and spills.
  constexpr bool sums_rounded = is_bf16<T> && Case == row_case::resident;
  auto const held = absorb<Tiling::wide_powers, sums_rounded>(newest, own);

  exp_sum<T> const total = row.reduce(own);
  float const inverse = __fdividef(1, total.sum);

  float const scale = shifted<T>::ratio(own.shift, total.shift) * inverse;
#pragma unroll
  for (int v = 0; v < Tiling::vectors; ++v) {
    auto const p = held[v].widen_after(scale);
    row.store(y, last, v, pack<T>::of([&](int i) { return p[i] * scale; }));
  }
  for (int chunk = last - 1; chunk >= 0; --chunk) {
    auto const again = row.load(x, chunk, -INFINITY);
#pragma unroll
    for (int v = 0; v < Tiling::vectors; ++v) {
      auto const values = again[v].widen();
      auto const result = [&](int i) {
        return shifted<T>::exponential(values[i], total.shift) * inverse;
      };
      row.store(y, chunk, v, pack<T>::of(result));
    }
  }
}

}  // namespace softmax_kernel
