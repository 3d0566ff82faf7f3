#pragma once

#include <array>
#include <tourney/family.cuh>

#include "kernels/rms_norm/kernel.cuh"
#include "kernels/streaming/row_launch.cuh"

struct rms_norm;

template <>
struct tourney::family<rms_norm> {
  static constexpr tourney::about about{
      .id = "rms_norm-{rows}x{cols}",
      .summary = "x / sqrt(mean(x^2) + 1e-5) * weight, along each row of a matrix",
      .types = "fp32",
      .source = rms_norm_source,
      .oldest_sm = 80};
  static constexpr tourney::tolerance tolerance{.relative_l2 = 2e-6, .worst = 5e-6};

  using shape = streaming::row_shape;
  using variant = rms_norm_kernel::variant;
  using options = streaming::row_options;
  static constexpr auto space = streaming::row_space<float, variant>(
      knob<&variant::early_weights, false, true>{
          "load the weights into registers before the reduction, rather than after it"},
      rule{"threads * vectors <= 8192, or 4096 with early_weights", [](variant v, options o) {
             return o.threads <= streaming::most_threads(v.registers());
           }});

  struct buffers {
    float const* x;
    float const* weight;
    float* y;
  };

  /// Rows that are not whole packs read their weights one by one.
  static std::vector<aligned> alignments(shape s, variant, options, buffers b) {
    return {{"x", b.x, 16}, {"weight", b.weight, s.cols % 4 == 0 ? 16U : 4U}, {"y", b.y, 16}};
  }

  enum inputs { ordinary, scales, outliers };
  static constexpr std::array hard_inputs{"large and tiny rows",
                                          "one element that outweighs the rest of its row"};

  static buffers declare(shape s, tensors& make) {
    int const kind = make.hard_input();
    auto const x = [=] __device__(size_t i, noise draws) {
      size_t const row = i / s.cols;
      if (kind == scales)
        return (row % 3 == 0 ? 1e15F : row % 3 == 1 ? 1 : 1e-25F) * draws.normal(i);
      if (kind == outliers && i % s.cols == row % s.cols) return 0.02F * sqrtf(s.cols);
      return 0.01F * draws.normal(i);  // Small enough for the 1e-5 to show.
    };
    return {make.input<float>("x", {s.rows, s.cols}, x), make.input<float>("weight", {s.cols}),
            make.output<float>("y", {s.rows, s.cols})};
  }

  static void reference(shape s, buffers b, expected& results) {
    double* roots = results.temporary<double>(s.rows);
    for_each_index(s.rows, [=] __device__(size_t row) {
      double sum = 0;
      for (int col = 0; col < s.cols; ++col) {
        double const x = b.x[row * s.cols + col];
        sum += x * x;
      }
      roots[row] = sqrt(sum / s.cols + 1e-5);
    });
    float* y = results.of(b.y);
    for_each_index(size_t(s.rows) * s.cols, [=] __device__(size_t i) {
      y[i] = float(b.x[i] / roots[i / s.cols] * b.weight[i % s.cols]);
    });
  }

  template <variant V>
  static void launch(shape s, options o, buffers b, cudaStream_t stream) {
    using namespace rms_norm_kernel;
    launch_rows<float>(std::array{normalize_rows<tiling<V>, row_case::resident>,
                                  normalize_rows<tiling<V>, row_case::chunked>,
                                  normalize_rows<tiling<V>, row_case::ragged>},
                       s, o, V.vectors, stream, b.x, b.weight, b.y);
  }
};
