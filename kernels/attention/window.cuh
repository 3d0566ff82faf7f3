#pragma once

// Keeps weights within the short range of fp16 or e4m3, and does as little as it can for that.
//
// Weights are relative to a reference score that moves only when a tile's weights would overflow
// or fade, so the usual tile needs no row maximum, no shuffle and no rescaling. The reference moves
// down as well as up: the keys that follow a peak are too light for a weight's type, but together
// they can outweigh it.

#include <cmath>
#include <tourney/family.cuh>

#include "kernels/attention/weights.cuh"

TOURNEY_EMBED_SOURCE(attention_window_source);

namespace attention_kernel {

/// For each of a thread's two rows, the highest and the lowest of its four threads' peaks.
struct peaks {
  float high[2] = {-INFINITY, -INFINITY};
  float low[2];

  template <int Count>
  __device__ __forceinline__ explicit peaks(float const (&x)[Count]) {
#pragma unroll
    for (int at = 0; at < Count; ++at) high[row_of(at)] = fmaxf(high[row_of(at)], x[at]);
#pragma unroll
    for (int row = 0; row < 2; ++row) {
      float const beside = __shfl_xor_sync(~0U, high[row], 1);
      low[row] = fminf(high[row], beside);
      high[row] = fmaxf(high[row], beside);
      low[row] = fminf(low[row], __shfl_xor_sync(~0U, low[row], 2));
      high[row] = fmaxf(high[row], __shfl_xor_sync(~0U, high[row], 2));
    }
  }
};

/// What a thread has seen of its own peaks in a tile.
struct alarms {
  bool overflows;
  bool may_be_faint;
};

/// Four threads share a row of a tile, and each has a highest exponent, its peak. No peak may pass
/// the ceiling, and those under the floor are faint. A move puts the highest of the four at the
/// anchor, or as much higher as brings the lowest up to the footing.
template <class Tiling>
struct window {
  using scores = typename Tiling::scores;
  static constexpr bool is_fp8 = Tiling::is_fp8;
  static constexpr bool linear = Tiling::linear;
  static constexpr float unit = Tiling::unit;
  static constexpr float ceiling = (linear ? 15.75F : is_fp8 ? 8.8F : 7) * unit;
  static constexpr float anchor = (linear ? 11.75F : is_fp8 ? 5 : 0) * unit;
  static constexpr float footing = (linear ? 10 : is_fp8 ? 3 : -8) * unit;
  static constexpr float floor = (linear ? 8 : is_fp8 ? 1 : -12) * unit;
  /// How far the reference may sink below its highest. Keys that are further down add nothing.
  static constexpr float deepest = 64 * unit;

  /// Turns scores into exponents. Floats compare to a positive bound as their bits do, and integer
  /// maxima take three at a time.
  static __device__ __forceinline__ alarms to_exponents(scores& x, scores const& raw, float scale,
                                                        float const (&offset)[2]) {
    int highest[2] = {};
#pragma unroll
    for (int at = 0; at < Tiling::keys / 2; at += 2) {
      int const row = row_of(at);
      x[at] = fmaf(raw[at], scale, offset[row]);
      x[at + 1] = fmaf(raw[at + 1], scale, offset[row]);
      highest[row] = __vimax3_s32(highest[row], __float_as_int(x[at]), __float_as_int(x[at + 1]));
    }
    bool const overflows = max(highest[0], highest[1]) > __float_as_int(ceiling);
    if constexpr (is_fp8) {
      return {overflows, min(highest[0], highest[1]) < __float_as_int(floor)};
    } else {
      return {overflows, max(best_of<3>(x, 0), best_of<3>(x, 1)) > __float_as_uint(floor)};
    }
  }

  /// The unsigned bits of one of a row's first exponents. If they exceed those of a negative floor,
  /// all of these exponents lie under it.
  template <int Count>
  static __device__ __forceinline__ unsigned best_of(scores const& x, int row) {
    auto const bits = [&](int i) { return __float_as_uint(x[i / 2 * 4 + 2 * row + i % 2]); };
    unsigned best = bits(0);
#pragma unroll
    for (int i = 1; i < Count; i += 2) best = __vimin3_u32(best, bits(i), bits(i + 1));
    return best;
  }

  /// After an alarm in the warp. fp16 has the range to stay while any of a row's threads is bright.
  static __device__ __forceinline__ bool must_move(scores const& x, bool overflows) {
    if constexpr (is_fp8) return true;
    unsigned rows = __ballot_sync(~0U, overflows);
#pragma unroll
    for (int row = 0; row < 2; ++row) {
      unsigned faint = __ballot_sync(~0U, best_of<7>(x, row) > __float_as_uint(floor));
      faint &= faint >> 1;
      rows |= faint & faint >> 2 & 0x11111111;
    }
    return rows != 0;
  }

  /// Fits the reference to a tile, and lowers the exponents by its `rise`. It sinks only if it
  /// must. `sunk(row)` is how far it already lies below its highest.
  template <bool FirstTile, class Depth>
  static __device__ __forceinline__ void fit(scores& x, float (&rise)[2], Depth sunk) {
    peaks const found(x);
    bool faint = false;
#pragma unroll
    for (int row = 0; row < 2; ++row) {
      rise[row] = found.high[row] - anchor;
      if (!FirstTile && found.low[row] >= footing) rise[row] = fmaxf(rise[row], 0);
      rise[row] = fminf(rise[row], found.low[row] - footing);
      rise[row] = fmaxf(rise[row], __fsub_ru(found.high[row], ceiling));
      if constexpr (!FirstTile) {
        rise[row] = fmaxf(rise[row], sunk(row) - deepest);
      }
      faint |= found.low[row] - rise[row] < floor;
    }
#pragma unroll
    for (int at = 0; at < Tiling::keys / 2; ++at) x[at] -= rise[row_of(at)];
    if (linear && __any_sync(~0U, faint)) [[unlikely]] {
      bend_subnormals<Tiling>(x);
    }
  }
};

}  // namespace attention_kernel
