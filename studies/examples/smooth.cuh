#pragma once

#include <tourney/family.cuh>

struct smooth;

// clang-format off
template <>
struct tourney::family<smooth> {
  static constexpr tourney::about about{.id = "smooth-{rows}x{cols}", .types = "fp32"};
  static constexpr tourney::kernel_file kernel{.path = "smooth.cu", .name = "smooth"};
  static constexpr tourney::tolerance tolerance{.relative_l2 = 1e-6, .worst = 1e-5};
  struct shape { int rows, cols; };
  struct variant { int items = 1; bool unrolled = false; };  // The macros.
  struct options { int threads = 32; };
  static constexpr tourney::space space{knob<&variant::items, 1, 2, 4, 8>{"points for a thread"},
                                        knob<&variant::unrolled, false, true>{"unroll the sum"},
                                        knob<&options::threads, 32, 128, 512>{"in a block"}};
  struct buffers { float const* in; float* out; };
  static buffers declare(shape s, tensors& make) {
    return {make.input<float>("in", {s.rows, s.cols}), make.output<float>("out", {s.rows, s.cols})};
  }
  static void reference(shape s, buffers b, expected& results) {  // On the host.
    auto const in = to_host(b.in, size_t(s.rows) * s.cols);
    std::vector<double> out(in.size());
    for (size_t i = 0; i < in.size(); ++i)
      for (int col = i % s.cols, at = col - 8; at <= col + 8; ++at)
        out[i] += in[i - col + std::clamp(at, 0, s.cols - 1)] / 17.0;
    results.set(b.out, out);
  }
  static void launch(shape s, variant v, options o, buffers b, loaded_kernel const& run, cudaStream_t stream) {
    run({.grid = dim3(ceil_div(s.cols, o.threads * v.items), s.rows), .block = dim3(o.threads)},
        stream, b.out, b.in, s.rows, s.cols);
  }
};
// clang-format on
