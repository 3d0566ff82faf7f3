#pragma once

#include <array>
#include <tourney/family.cuh>

#include "kernels/softmax/kernel.cuh"
#include "kernels/streaming/row_launch.cuh"

struct softmax;

template <>
struct tourney::family<softmax> {
  static constexpr tourney::about about{.id = "softmax-{rows}x{cols}",
                                        .summary = "Softmax along each row of a matrix",
                                        .types = "fp16",
                                        .source = softmax_source,
                                        .oldest_sm = 80};
  static constexpr tourney::tolerance tolerance{.relative_l2 = 1.5e-3, .worst = 4e-3};

  using shape = streaming::row_shape;
  using variant = softmax_kernel::variant;
  using options = streaming::row_options;
  static constexpr auto space = streaming::row_space<__half, variant>(
      knob<&variant::wide_powers, false, true>{
          "hold the exponentials as fp32 through the reduction, rather than as fp16"},
      rule{"threads * vectors <= 8192, or 4096 with wide_powers", [](variant v, options o) {
             return o.threads <= streaming::most_threads(v.registers());
           }});

  struct buffers {
    __half const* x;
    __half* y;
  };

  static std::vector<aligned> alignments(shape, variant, options, buffers b) {
    return {{"x", b.x, 16}, {"y", b.y, 16}};
  }

  enum inputs { ordinary, offsets, peaks };
  static constexpr std::array hard_inputs{"rows far above and below zero",
                                          "a peak at either end of rows with masked columns"};

  static buffers declare(shape s, tensors& make) {
    int const kind = make.hard_input();
    auto const x = [=] __device__(size_t i, noise draws) {
      size_t const row = i / s.cols, col = i % s.cols;
      // At deviation 1 no element of a long row matters to its sum, and most results are subnormal.
      float const value = 4 * draws.normal(i);
      if (kind == offsets) return value + (row % 2 == 0 ? 1 : -1) * (row % 4 < 2 ? 1000 : 30000);
      if (kind == peaks && col == (row % 2 == 0 ? 0 : s.cols - 1)) return 8 + logf(s.cols);
      return kind == peaks && col / 24 % 3 == 1 ? -INFINITY : value;
    };
    return {make.input<__half>("x", {s.rows, s.cols}, x),
            make.output<__half>("y", {s.rows, s.cols})};
  }

  static void reference(shape s, buffers b, expected& results) {
    double* log_sums = results.temporary<double>(s.rows);
    for_each_index(s.rows, [=] __device__(size_t row) {
      __half const* const x = b.x + row * s.cols;
      float top = -INFINITY;
      for (int col = 0; col < s.cols; ++col) top = fmaxf(top, x[col]);
      double sum = 0;
      for (int col = 0; col < s.cols; ++col) sum += exp(double(float(x[col])) - top);
      log_sums[row] = top + log(sum);
    });
    float* y = results.of(b.y);
    for_each_index(size_t(s.rows) * s.cols, [=] __device__(size_t i) {
      y[i] = float(exp(float(b.x[i]) - log_sums[i / s.cols]));
    });
  }

  template <variant V>
  static void launch(shape s, options o, buffers b, cudaStream_t stream) {
    using namespace softmax_kernel;
    launch_rows<__half>(std::array{softmax_rows<tiling<V>, row_case::resident>,
                                   softmax_rows<tiling<V>, row_case::chunked>,
                                   softmax_rows<tiling<V>, row_case::ragged>},
                        s, o, V.vectors, stream, b.x, b.y);
  }
};
