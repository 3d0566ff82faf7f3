#pragma once

#include <array>
#include <tourney/family.cuh>
#include <vector>

#include "kernels/matmul/product.cuh"

namespace grouped_gemm_kernel {

/// What the grouped families have in common: the inputs and the true result. A `Shape` has
/// `groups`, `k`, `n`, `skew` and `all_rows()`.
template <class Shape, hopper::layout LayoutB>
struct grouped_product {
  using bf16 = __nv_bfloat16;
  static constexpr bool b_by_rows = LayoutB == hopper::layout::k_major;
  static constexpr tourney::tolerance tolerance = matmul_kernel::rounding_of<bf16>;

  using shape = Shape;

  struct buffers {
    bf16 const* a;
    bf16 const* b;
    int const* offsets;
    bf16* c;
  };

  static bool is_empty(shape s) { return s.all_rows() == 0 || s.n == 0; }

  static constexpr std::array hard_inputs{"groups of one row, then one with all the rest"};

  /// Above skew 1, every third group is empty and the others grow like a power of their index.
  static buffers declare(shape s, tourney::tensors& make) {
    int const total = s.all_rows();
    bool const hard = make.hard_input() != 0;
    auto const offset = [=] __device__(std::size_t group, tourney::noise /*draws*/) {
      if (hard && group < s.groups) return min(static_cast<int>(group), total);
      if (s.skew == 1 || group == s.groups) return static_cast<int>(group * total / s.groups);
      double const share = static_cast<double>(group - (group % 3 == 2)) / s.groups;
      return static_cast<int>(total * pow(share, s.skew));
    };
    auto const of_b = b_by_rows ? std::vector{s.groups, s.n, s.k} : std::vector{s.groups, s.k, s.n};
    return {make.input<bf16>("a", {total, s.k}), make.input<bf16>("b", of_b),
            make.input<int>("offsets", {s.groups + 1}, offset),
            make.output<bf16>("c", {total, s.n})};
  }

  static void reference(shape s, buffers data, tourney::expected& results) {
    float* const c = results.of(data.c);
    tourney::for_each_index(std::size_t(s.all_rows()) * s.n, [=] __device__(std::size_t at) {
      std::size_t const row = at / s.n;
      std::size_t group = 0;
      while (data.offsets[group + 1] <= row) ++group;
      bf16 const* const column = data.b + group * s.k * s.n + at % s.n * (b_by_rows ? s.k : 1);
      c[at] = matmul_kernel::dot(data.a + row * s.k, column, s.k, b_by_rows ? 1 : s.n);
    });
  }
};

}  // namespace grouped_gemm_kernel
