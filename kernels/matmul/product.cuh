#pragma once

#include <array>
#include <cmath>
#include <tourney/family.cuh>

namespace matmul_kernel {

/// What `matmul` and `matmul_split_k` have in common: the problem and its true result.
struct product {
  // Rounding the result to fp16 costs 2e-4 in L2, and at worst 5e-4.
  static constexpr tourney::tolerance tolerance{.relative_l2 = 1e-3, .worst = 4e-3};

  struct shape {
    int m, k, n;
  };

  struct buffers {
    __half const* a;
    __half const* b;
    __half* c;
  };

  static bool is_empty(shape s) { return s.m == 0 || s.n == 0; }

  static constexpr std::array hard_inputs{"large sums of one sign, and rows of zeros"};

  static buffers declare(shape s, tourney::tensors& make) {
    using tourney::noise;
    bool const hard = make.hard_input() != 0;
    float const largest = std::sqrt(60000.0F / s.k);  // No sum can overflow fp16.
    auto const right = [=] __device__(std::size_t i, noise draws) {
      return hard ? largest * draws.uniform(i) : draws.normal(i);
    };
    auto const left = [=] __device__(std::size_t i, noise draws) {
      return hard && i / s.k % 7 == 6 ? 0 : right(i, draws);
    };
    return {make.input<__half>("a", {s.m, s.k}, left), make.input<__half>("b", {s.k, s.n}, right),
            make.output<__half>("c", {s.m, s.n})};
  }

  /// Sums short runs in fp32, where products of fp16 are exact, and the runs in fp64.
  static void reference(shape s, buffers data, tourney::expected& results) {
    constexpr int run = 32;
    float* const c = results.of(data.c);
    tourney::for_each_index(std::size_t(s.m) * s.n, [=] __device__(std::size_t at) {
      __half const* const row = data.a + at / s.n * s.k;
      __half const* const column = data.b + at % s.n;
      double total = 0;
      for (long long start = 0; start < s.k; start += run) {
        float sum = 0;
        for (int i = int(start), end = i + min(run, s.k - i); i < end; ++i) {
          sum += __half2float(row[i]) * __half2float(column[std::size_t(i) * s.n]);
        }
        total += sum;
      }
      c[at] = static_cast<float>(total);
    });
  }
};

}  // namespace matmul_kernel
