#pragma once

#include <array>
#include <tourney/family.cuh>

#include "kernels/rms_norm/kernel.cuh"
#include "kernels/streaming/row_launch.cuh"

namespace rms_norm_kernel {

/// What the rms_norm families share: all but `about`, `tolerance` and `space`.
template <class T, class Options = full_row_options>
struct problem {
  static constexpr char const* summary =
      "x / sqrt(mean(x^2) + 1e-5) * weight, along each row of a matrix";
  static constexpr tourney::knob<&rms_norm_kernel::variant::early_weights, false, true>
      early_weights_knob{
          "load the weights into registers before the reduction, rather than after it"};

  using shape = row_shape;
  using variant = rms_norm_kernel::variant;
  using options = Options;

  struct buffers {
    T const* x;
    T const* weight;
    T* y;
  };

  /// Rows that are not whole packs read their weights one by one.
  static std::vector<tourney::aligned> alignments(shape s, variant, options, buffers b) {
    bool const whole = s.cols % pack<T>::size == 0;
    return {{"x", b.x, 16}, {"weight", b.weight, whole ? 16 : sizeof(T)}, {"y", b.y, 16}};
  }

  enum inputs { ordinary, scales, outliers };
  static constexpr std::array hard_inputs{"large and tiny rows",
                                          "one element that outweighs the rest of its row"};

  static buffers declare(shape s, tourney::tensors& make) {
    int const kind = make.hard_input();
    auto const x = [=] __device__(size_t i, tourney::noise draws) {
      size_t const row = i / s.cols;
      if (kind == scales)
        return (row % 3 == 0 ? 1e15F : row % 3 == 1 ? 1 : 1e-25F) * draws.normal(i);
      if (kind == outliers && i % s.cols == row % s.cols) return 0.02F * sqrtf(s.cols);
      return 0.01F * draws.normal(i);  // Small enough for the 1e-5 to show.
    };
    return {make.input<T>("x", {s.rows, s.cols}, x), make.input<T>("weight", {s.cols}),
            make.output<T>("y", {s.rows, s.cols})};
  }

  static void reference(shape s, buffers b, tourney::expected& results) {
    double* roots = results.temporary<double>(s.rows);
    tourney::for_each_index(s.rows, [=] __device__(size_t row) {
      double sum = 0;
      for (int col = 0; col < s.cols; ++col) {
        double const x = float(b.x[row * s.cols + col]);
        sum += x * x;
      }
      roots[row] = sqrt(sum / s.cols + 1e-5);
    });
    float* y = results.of(b.y);
    tourney::for_each_index(size_t(s.rows) * s.cols, [=] __device__(size_t i) {
      y[i] = float(float(b.x[i]) / roots[i / s.cols] * float(b.weight[i % s.cols]));
    });
  }

  template <variant V>
  static void launch(shape s, options o, buffers b, cudaStream_t stream) {
    using layout = typename options::layout;
    launch_rows<T>(std::array{normalize_rows<T, tiling<V>, layout, row_case::resident>,
                              normalize_rows<T, tiling<V>, layout, row_case::chunked>,
                              normalize_rows<T, tiling<V>, layout, row_case::ragged>},
                   s, o, V.vectors, stream, b.x, b.weight, b.y);
  }
};

}  // namespace rms_norm_kernel
