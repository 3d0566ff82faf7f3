#pragma once

#include <array>
#include <cfloat>
#include <tourney/family.cuh>

#include "kernels/softmax/kernel.cuh"
#include "kernels/streaming/row_launch.cuh"

namespace softmax_kernel {

/// What the softmax families share: all but `about`, `tolerance` and `space`.
template <class T, class Variant = variant<8>, class Options = full_row_options>
struct problem {
  static constexpr char const* summary = "Softmax along each row of a matrix";

  using shape = row_shape;
  using variant = Variant;
  using options = Options;

  struct buffers {
    T const* x;
    T* y;
  };

  static std::vector<tourney::aligned> alignments(shape, variant, options, buffers b) {
    return {{"x", b.x, 16}, {"y", b.y, 16}};
  }

  enum inputs { ordinary, offsets, peaks, masks };
  static constexpr auto hard_inputs = [] {
    char const* const far = "rows far above and below zero";
    char const* const peak = "a peak at either end of rows with masked columns";
    if constexpr (is_fp16<T>) {
      return std::array{far, peak};
    } else {
      return std::array{far, peak, "masks of -1e30 and the lowest value, on parts or all of a row"};
    }
  }();

  static buffers declare(shape s, tourney::tensors& make) {
    // Past these, bf16 would round a whole row to one value.
    int const near = is_bf16<T> ? 100 : 1000, far = is_bf16<T> ? 1000 : 30000;
    float const lowest = is_bf16<T> ? -0x1.fep127F : -FLT_MAX;
    int const kind = make.hard_input();
    auto const x = [=] __device__(size_t i, tourney::noise draws) {
      size_t const row = i / s.cols, col = i % s.cols;
      // At deviation 1 no element of a long row matters to its sum, and most results are subnormal.
      float const value = 4 * draws.normal(i);
      if (kind == offsets) return value + (row % 2 == 0 ? 1 : -1) * (row % 4 < 2 ? near : far);
      if (kind == masks && (row % 4 >= 2 || col > s.cols / 3))
        return row % 2 == 0 ? -1e30F : lowest;
      if (kind == peaks && col == (row % 2 == 0 ? 0 : s.cols - 1)) return 8 + logf(s.cols);
      return kind == peaks && col / 24 % 3 == 1 ? -INFINITY : value;
    };
    return {make.input<T>("x", {s.rows, s.cols}, x), make.output<T>("y", {s.rows, s.cols})};
  }

  static void reference(shape s, buffers b, tourney::expected& results) {
    double* tops = results.temporary<double>(s.rows);
    double* sums = results.temporary<double>(s.rows);
    tourney::for_each_index(s.rows, [=] __device__(size_t row) {
      T const* const x = b.x + row * s.cols;
      float top = -INFINITY;
      for (int col = 0; col < s.cols; ++col) top = fmaxf(top, float(x[col]));
      double sum = 0;
      for (int col = 0; col < s.cols; ++col) sum += exp(double(float(x[col])) - top);
      tops[row] = top;
      sums[row] = sum;
    });
    float* y = results.of(b.y);
    tourney::for_each_index(size_t(s.rows) * s.cols, [=] __device__(size_t i) {
      y[i] = float(exp(float(b.x[i]) - tops[i / s.cols]) / sums[i / s.cols]);
    });
  }

  template <variant V>
  static void launch(shape s, options o, buffers b, cudaStream_t stream) {
    using tiles = tiling<V.vectors, V.wide_powers>;
    using layout = typename options::layout;
    launch_rows<T>(std::array{softmax_rows<T, tiles, layout, row_case::resident>,
                              softmax_rows<T, tiles, layout, row_case::chunked>,
                              softmax_rows<T, tiles, layout, row_case::ragged>},
                   s, o, V.vectors, stream, b.x, b.y);
  }
};

}  // namespace softmax_kernel
