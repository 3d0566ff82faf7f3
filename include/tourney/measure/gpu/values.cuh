#pragma once

// The kernels that compare an output with the reference, each type in its own precision.

#include <cfloat>
#include <cstdint>

#include "tourney/family/elements.cuh"
#include "tourney/measure/gpu/audit.cuh"
#include "tourney/measure/yardstick.hpp"

namespace tourney::detail {

inline constexpr int index_bits = 40;

constexpr std::size_t index_in(unsigned long long worst_at) {
  return worst_at & ((1ULL << index_bits) - 1);
}

/// Calls `visit(T{})` for a type that the reference widens to `float`.
#pragma nv_exec_check_disable
template <class Visit>
__host__ __device__ void with_narrow(scalar type, Visit const& visit) {
  switch (type) {
    case scalar::f16: return visit(__half{});
    case scalar::bf16: return visit(__nv_bfloat16{});
    case scalar::e4m3: return visit(__nv_fp8_e4m3{});
    case scalar::e5m2: return visit(__nv_fp8_e5m2{});
    default: return visit(float{});
  }
}

/// The same for a whole type. A boolean is read as its byte, so that poison is neither of its
/// values.
#pragma nv_exec_check_disable
template <class Visit>
__host__ __device__ void with_whole(scalar type, Visit const& visit) {
  switch (type) {
    case scalar::i8: return visit(std::int8_t{});
    case scalar::i16: return visit(std::int16_t{});
    case scalar::i32: return visit(std::int32_t{});
    case scalar::i64: return visit(std::int64_t{});
    case scalar::u16: return visit(std::uint16_t{});
    case scalar::u32: return visit(std::uint32_t{});
    case scalar::u64: return visit(std::uint64_t{});
    default: return visit(std::uint8_t{});
  }
}

/// What a right kernel may lose near zero: all that the GPU may flush, two roundings in fp16, and
/// one in the 8-bit types, where a second would hide real errors.
inline double underflow_of(scalar type) {
  switch (type) {
    case scalar::f16: return 0x1p-24;
    case scalar::e4m3: return 0x1p-10;
    case scalar::e5m2: return 0x1p-17;
    case scalar::f64: return DBL_MIN;
    default: return FLT_MIN;
  }
}

/// One thread's share of the findings.
struct error_tally {
  double squared_error = 0;
  double squared_expected = 0;
  double worst = 0;
  std::size_t worst_at = 0;

  __device__ void note_worst(double scaled, std::size_t at) {
    if (scaled > worst) {
      worst = scaled;
      worst_at = at;
    }
  }

  __device__ void publish(findings* found) const {
    auto const add = [](double a, double b) { return a + b; };
    auto const larger = [](unsigned long long a, unsigned long long b) { return a < b ? b : a; };
    unsigned long long const bits = __double_as_longlong(worst);
    double const error = reduce_block(squared_error, add);
    double const size = reduce_block(squared_expected, add);
    auto const most = reduce_block(bits, larger);
    auto const where = reduce_block(bits >> index_bits << index_bits | worst_at, larger);
    if (threadIdx.x != 0) return;
    atomicAdd(&found->squared_error, error);
    atomicAdd(&found->squared_expected, size);
    atomicMax(&found->worst, most);
    atomicMax(&found->worst_at, where);
  }
};

template <class Real>
__global__ void compare_reals(scalar type, void const* got, Real const* expected, std::size_t count,
                              yardstick<Real> stick, Real bound, findings* found) {
  error_tally tally;
  auto const compare = [&](auto element) {
    auto const* const values = static_cast<decltype(element) const*>(got);
    for (std::size_t at = grid_thread(); at < count; at += grid_threads()) {
      auto const nearby = [&](Real size) {
        return most_nearby_reach(size, stick.mask, expected, at, count);
      };
      auto const one =
          error_of_value(static_cast<Real>(values[at]), expected[at], stick, bound, nearby);
      tally.squared_error += one.miss * one.miss;
      tally.squared_expected += one.expected * one.expected;
      tally.note_worst(one.scaled, at);
    }
  };
  if constexpr (std::is_same_v<Real, float>) {
    with_narrow(type, compare);
  } else {
    compare(Real{});
  }
  tally.publish(found);
}

/// The worst error is the largest distance.
template <class = void>
__global__ void compare_wholes(scalar type, void const* got, void const* expected,
                               std::size_t count, findings* found) {
  error_tally tally;
  with_whole(type, [&](auto element) {
    using whole = decltype(element);
    for (std::size_t at = grid_thread(); at < count; at += grid_threads()) {
      auto const gap = distance_between(static_cast<whole const*>(got)[at],
                                        static_cast<whole const*>(expected)[at]);
      tally.note_worst(static_cast<double>(gap), at);
    }
  });
  tally.publish(found);
}

/// What a reference holds. Positions are from 1, and 0 if there is none.
struct survey {
  magnitudes_seen magnitudes;
  unsigned long long a_nan;
  unsigned long long an_infinity;
};

template <class = void>
__global__ void survey_values(void const* values, bool doubles, std::size_t count, survey* found) {
  constexpr int octaves = magnitudes_seen::octaves;
  __shared__ unsigned counts[octaves];
  __shared__ unsigned long long squares[octaves];  // In 1/1024ths, so that their order is nothing.
  for (int octave = threadIdx.x; octave < octaves; octave += blockDim.x)
    squares[octave] = counts[octave] = 0;
  __syncthreads();
  for (std::size_t at = grid_thread(); at < count; at += grid_threads()) {
    double const value =
        doubles ? static_cast<double const*>(values)[at] : static_cast<float const*>(values)[at];
    unsigned const high = __double2hiint(value);
    unsigned const octave = high >> 20 & 0x7ff;
    if (octave == octaves) {
      *(isnan(value) ? &found->a_nan : &found->an_infinity) = at + 1;
      continue;
    }
    unsigned long long const significand = 1 << 20 | (high & 0xfffff);
    atomicAdd(&counts[octave], 1U);
    atomicAdd(&squares[octave], significand * significand >> 30);
  }
  __syncthreads();
  for (int octave = threadIdx.x; octave < octaves; octave += blockDim.x) {
    if (counts[octave] == 0) continue;
    atomicAdd(&found->magnitudes.count[octave], counts[octave]);
    atomicAdd(&found->magnitudes.squares[octave], squares[octave] / 1024.0);
  }
}

}  // namespace tourney::detail
