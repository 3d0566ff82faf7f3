#pragma once

// Families whose launches are host code, so that their exports run on host_runtime.cu.

#include <tourney/family.cuh>

#ifndef FIRST_OF_PAIR
#define FIRST_OF_PAIR 1
#endif

struct host_family {
  static constexpr tourney::tolerance tolerance{};
  struct variant {
    int width = 1;
  };
  using options = tourney::no_options;
  static constexpr tourney::space space{tourney::knob<&variant::width, 1, 4>{"wider is faster"}};
};

/// y is a transposed and scaled `in`. `seen` tells how it was launched.
struct scaled;
template <>
struct tourney::family<scaled> : host_family {
  static constexpr tourney::about about{.id = "scaled-{rows}x{cols}[t{times}][n{negated}]",
                                        .summary = "Has \"\"\" and */ in its summary"};
  struct shape {
    int rows, cols;
    int times = 2;
    bool negated = false;
  };
  struct buffers {  // Not in the order of `declare`.
    float* y;
    float const* weight;
    float const* in;
    long long* seen;
  };
  static buffers declare(shape s, tensors& make) {
    auto const* const in = make.input<float>("in", {s.rows, s.cols});
    auto const* const weight = make.input<float>("weight", {s.cols}, std::vector<float>(s.cols, 1));
    return {make.output<float>("y", {s.cols, s.rows}), weight, in,
            make.output<long long>("seen", {2})};
  }
  static void reference(shape, buffers, expected&) {}
  static std::vector<aligned> alignments(shape, variant v, options, buffers b) {
    return {{"in", b.in, sizeof(float) * v.width}, {"weight", b.weight, 8}};
  }

  struct plan {
    shape size;
    buffers data;
    float* sums;
  };
  template <variant V>
  static plan prepare(shape s, options, buffers b, scratch& workspace) {
    return {s, b, workspace.take_zeroed<float>(s.cols)};
  }
  template <variant V>
  static void launch(plan const& ready, cudaStream_t stream) {
    auto const& [s, b, sums] = ready;
    for (int col = 0; col < s.cols; ++col) {
      sums[col] += b.weight[col] * s.times * (s.negated ? -1 : 1);
      for (int row = 0; row < s.rows; ++row)
        b.y[col * s.rows + row] = sums[col] * b.in[row * s.cols + col];
      sums[col] = 0;
    }
    b.seen[0] = V.width;
    b.seen[1] = reinterpret_cast<long long>(stream);
  }
};

/// Adds `step` to x, and gives the sums of x's pairs.
struct bump;
template <>
struct tourney::family<bump> : host_family {
  static constexpr tourney::about about{.id = "bump-{count}"};
  struct shape {
    int count;
  };
  struct buffers {
    int* x;
    int const* step;
    int* pairs;
  };
  static buffers declare(shape s, tensors& make) {
    return {make.in_place<int>("x", {s.count}), make.input<int>("step", {s.count}),
            make.output<int>("pairs", {ceil_div(s.count, 2)})};
  }
  static void reference(shape, buffers, expected&) {}
  template <variant V>
  static void launch(shape s, options, buffers b, cudaStream_t) {
    for (int at = 0; at < s.count; ++at)
      b.pairs[at / 2] = (b.x[at] += b.step[at]) + (at % 2 != FIRST_OF_PAIR ? b.x[at - 1] : 0);
  }
};

/// Its buffers hold a number that no caller could give.
struct counted;
template <>
struct tourney::family<counted> : host_family {
  static constexpr tourney::about about{.id = "counted-{n}"};
  struct shape {
    int n;
  };
  struct buffers {
    float* y;
    long long entries;
  };
  static buffers declare(shape s, tensors& make) { return {make.output<float>("y", {s.n}), 7}; }
  static void reference(shape, buffers, expected&) {}
  template <variant V>
  static void launch(shape, options, buffers, cudaStream_t) {}
};
