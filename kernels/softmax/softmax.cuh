#pragma once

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
  static buffers declare(shape s, tensors& make) {
    // At deviation 1 no element of a long row matters to its sum, and most results are subnormal.
    return {make.input<__half>("x", {s.rows, s.cols}, normal{.deviation = 4}),
            make.output<__half>("y", {s.rows, s.cols})};
  }

  static void reference(shape s, buffers b, expected& results) {
    double* sums = results.temporary<double>(s.rows);
    for_each_index(s.rows, [=] __device__(size_t row) {
      double sum = 0;
      for (int col = 0; col < s.cols; ++col) sum += exp(double(float(b.x[row * s.cols + col])));
      sums[row] = sum;
    });
    float* y = results.of(b.y);
    for_each_index(size_t(s.rows) * s.cols, [=] __device__(size_t i) {
      y[i] = float(exp(double(float(b.x[i]))) / sums[i / s.cols]);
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
