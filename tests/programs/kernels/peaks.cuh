#pragma once

// Attention where one key takes nearly all the weight, against float64.

#include <sstream>

#include "kernels/attention/attention.cuh"
#include "kernels/fp8_attention/fp8_attention.cuh"
#include "programs/kernels/harness.cuh"

namespace peaks {

using namespace harness;
using attention_kernel::options;
using attention_kernel::variant;

template <class T>
using buffers = typename attention_kernel::problem<T>::buffers;

constexpr int length = 8192;
constexpr int width = 64;
constexpr int rows_compared = 128;

struct peak {
  float score;
  int key;
  bool silent;  ///< Its value is zero and the others' mean is 1, so only they show in the output.
};

template <class T>
constexpr std::size_t value_at(std::size_t key, std::size_t column) {
  return sizeof(T) == 1 ? column * length + key : key * width + column;
}

template <class T>
buffers<T> declare(peak p, memory& make) {
  using tourney::noise;
  auto const q = [] __device__(std::size_t i, noise draws) {
    return i % width == 0 ? 8 : draws.normal(i);
  };
  auto const k = [=] __device__(std::size_t i, noise draws) {
    if (i / width == p.key) return i % width == 0 ? p.score : 0;
    return i % width == 0 ? 0 : draws.normal(i);
  };
  auto const v = [=] __device__(std::size_t i, noise draws) {
    if (!p.silent) return draws.normal(i);
    return (sizeof(T) == 1 ? i % length : i / width) == p.key ? 0 : 1 + draws.normal(i);
  };
  return {make.input<T>("q", {length, width}, q), make.input<T>("k", {length, width}, k),
          make.input<T>("v", {length, width}, v), make.output<T>("out", {length, width})};
}

template <class T>
std::vector<double> widened(T const* data) {
  std::vector<double> values;
  for (T const value : tourney::to_host(data, length * width)) values.push_back(float(value));
  return values;
}

template <class T>
double relative_l2(buffers<T> b) {
  auto const q = widened(b.q), k = widened(b.k), v = widened(b.v), out = widened(b.out);
  double errors = 0;
  double squares = 0;
  for (int row = 0; row < length; row += length / rows_compared + 1) {
    double total[width] = {};
    double weights = 0;
    for (int key = 0; key < length; ++key) {
      double score = 0;
      for (int d = 0; d < width; ++d) score += q[row * width + d] * k[key * width + d];
      double const weight = std::exp(score / 8);
      weights += weight;
      for (int d = 0; d < width; ++d) total[d] += weight * v[value_at<T>(key, d)];
    }
    for (int d = 0; d < width; ++d) {
      errors += std::pow(out[row * width + d] - total[d] / weights, 2);
      squares += std::pow(total[d] / weights, 2);
    }
  }
  return std::sqrt(errors / squares);
}

template <class Tag, class T, variant V>
void try_peaks(char const* name, options chosen, std::initializer_list<peak> peaks) {
  for (peak const p : peaks) {
    memory space;
    auto const data = declare<T>(p, space);
    prepare<Tag, V>({1, 1, length, width}, chosen, data, space)(nullptr);
    double const error = relative_l2<T>(data);
    std::ostringstream claim;
    claim << name << ", a " << (p.silent ? "silent " : "") << "peak of " << p.score << " at key "
          << p.key << ": " << error;
    expect(error <= family<Tag>::tolerance.relative_l2, claim.str());
  }
}

inline void run() {
  constexpr int last = length - 1;
  auto const for_fp16 = {peak{16, last, true}, peak{16, 0, true}, peak{18, 4000, true},
                         peak{10, last, false}, peak{200, 4000, false}};
  auto const for_fp8 = {peak{10, last, false}, peak{12, last, true}, peak{12, 0, true},
                        peak{13, 4000, true}, peak{192, 4000, false}};
  using fp8 = __nv_fp8_e4m3;
  try_peaks<attention, __half,
            variant{.lookahead = true, .tensor_sums = false, .polynomial_eighths = 3}>(
      "fp16 with the polynomial", {.key_splits = 2, .stages = 2}, for_fp16);
  try_peaks<fp8_attention, fp8, variant{.tile_keys = 256}>("fp8 with linear_exp2", {}, for_fp8);
  try_peaks<fp8_attention, fp8, variant{.tile_keys = 64, .linear_exp2 = false}>("fp8", {}, for_fp8);
}

}  // namespace peaks
