#pragma once

#include <array>
#include <cmath>
#include <tourney/family.cuh>
#include <type_traits>
#include <vector>

#include "kernels/hopper/descriptor.cuh"

namespace matmul_kernel {

/// Rounding a result costs 2e-4 in L2 and at worst 5e-4 in fp16, and eight times that in bf16.
template <class T>
inline constexpr tourney::tolerance rounding_of =
    std::is_same_v<T, __half> ? tourney::tolerance{.relative_l2 = 1e-3, .worst = 4e-3}
                              : tourney::tolerance{.relative_l2 = 6e-3, .worst = 1.5e-2};

/// The true sum of `count` products, a multiple of 8. It adds short runs in fp32, where the
/// products are exact, and the runs in fp64. Whole loads keep it quick on a model's shapes.
template <class T>
__device__ float dot(T const* row, T const* other, int count, std::size_t other_stride) {
  struct alignas(16) eight {
    T at[8];
  };
  double total = 0;
  for (int start = 0; start < count / 8; ++start) {
    eight const x = reinterpret_cast<eight const*>(row)[start];
    eight y;
    if (other_stride == 1) {
      y = reinterpret_cast<eight const*>(other)[start];
    } else {
      for (int i = 0; i < 8; ++i) y.at[i] = other[(8 * start + i) * other_stride];
    }
    float sum = 0;
    for (int i = 0; i < 8; ++i) sum += float(x.at[i]) * float(y.at[i]);
    total += sum;
  }
  return static_cast<float>(total);
}

struct product_shape {
  int m, k, n;
};

/// What the families of one product have in common: the problem and its true result.
template <class T, hopper::layout LayoutB>
struct product {
  static constexpr bool b_by_rows = LayoutB == hopper::layout::k_major;
  static constexpr tourney::tolerance tolerance = rounding_of<T>;

  using shape = product_shape;

  struct buffers {
    T const* a;
    T const* b;
    T* c;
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
    return {make.input<T>("a", {s.m, s.k}, left),
            make.input<T>("b", b_by_rows ? std::vector{s.n, s.k} : std::vector{s.k, s.n}, right),
            make.output<T>("c", {s.m, s.n})};
  }

  static void reference(shape s, buffers data, tourney::expected& results) {
    float* const c = results.of(data.c);
    tourney::for_each_index(std::size_t(s.m) * s.n, [=] __device__(std::size_t at) {
      c[at] = dot(data.a + at / s.n * s.k, data.b + at % s.n * (b_by_rows ? s.k : 1), s.k,
                  b_by_rows ? 1 : s.n);
    });
  }
};

}  // namespace matmul_kernel
