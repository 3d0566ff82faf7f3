#pragma once

#include <array>
#include <tourney/family.cuh>

#include "kernels/mamba2_chunk_scan/tiles.cuh"

namespace mamba2_chunk_scan_kernel {

/// The heads of a group are neighbours, and share cb and C.
struct sizes {
  int batch, heads, steps, state_size, chunk;
  int groups = 1;
  int head_size = 64;
};

/// The tensors and the reference that the mamba2_chunk_scan families share.
template <class T>
struct problem {
  using gate = gate_of<T>;

  static constexpr tourney::tolerance tolerance =
      is_fp16<T> ? tourney::tolerance{.relative_l2 = 0.002, .worst = 0.01}
                 : tourney::tolerance{.relative_l2 = 0.008, .worst = 0.05};

  struct buffers {
    T const *cb, *x;
    gate const *dt, *da;
    T const *c, *prev, *d;
    T* out;
  };

  static std::vector<tourney::aligned> alignments_of(buffers b) {
    constexpr size_t pair = 2 * sizeof(gate);
    return {{"cb", b.cb, 16}, {"x", b.x, 16},       {"dt", b.dt, pair}, {"dA", b.da, pair},
            {"C", b.c, 16},   {"prev", b.prev, 16}, {"D", b.d, 2},      {"out", b.out, 16}};
  }

  static constexpr std::array hard_inputs{"strong decay", "no decay"};

  /// The scales give the three terms about the same size.
  static buffers declare_for(sizes s, tourney::tensors& make) {
    using tourney::normal, tourney::uniform;
    int const chunks = tourney::ceil_div(s.steps, s.chunk);
    std::vector const gates{s.batch, s.heads, chunks, s.chunk};
    std::vector const values{s.batch, s.steps, s.heads, s.head_size};
    constexpr float rates[]{0.02F, 4.0F, 0.0F};
    float const rate = rates[make.hard_input()];
    auto const running_sum = [=] __device__(size_t i, tourney::noise draws) {
      float sum = 0;
      for (size_t back = 0; back <= i % s.chunk; ++back) sum -= rate * draws.uniform(i - back);
      return sum;
    };
    return {make.input<T>("cb", {s.batch, chunks, s.groups, s.chunk, s.chunk}),
            make.input<T>("x", values),
            make.input<gate>("dt", gates, uniform{.high = 0.5F}),
            make.input<gate>("dA", gates, running_sum),
            make.input<T>("C", {s.batch, s.steps, s.groups, s.state_size}),
            make.input<T>("prev", {s.batch, chunks, s.heads, s.head_size, s.state_size},
                          normal{.deviation = 2.5F / sqrtf(float(s.state_size))}),
            make.input<T>("D", {s.heads}, uniform{.low = 1, .high = 2}),
            make.output<T>("out", values)};
  }

  static void reference_for(sizes s, buffers b, tourney::expected& results) {
    float* out = results.of(b.out);
    size_t const chunk = s.chunk, chunks = tourney::ceil_div(s.steps, s.chunk);
    size_t const width = size_t(s.heads) * s.head_size;
    tourney::for_each_index(size_t(s.batch) * s.steps * width, [=] __device__(size_t i) {
      auto const wide = [](float value) { return double(value); };
      size_t const head = i % width / s.head_size, group = head / (s.heads / s.groups),
                   row = i / width;
      size_t const batch = row / s.steps, c = row % s.steps / chunk, l = row % s.steps % chunk;
      size_t const first = ((batch * s.heads + head) * chunks + c) * chunk;
      T const* cb = b.cb + (((batch * chunks + c) * s.groups + group) * chunk + l) * chunk;
      T const* readout = b.c + (row * s.groups + group) * s.state_size;
      T const* prev = b.prev + ((batch * chunks + c) * width + i % width) * s.state_size;
      double const da = wide(b.da[first + l]);
      double sum = 0;
      for (int n = 0; n < s.state_size; ++n) sum += wide(readout[n]) * wide(prev[n]);
      sum = exp(da) * sum + wide(b.d[head]) * wide(b.x[i]);
      for (size_t from = 0; from <= l; ++from) {
        sum += wide(cb[from]) * exp(da - wide(b.da[first + from])) * wide(b.dt[first + from]) *
               wide(b.x[i - (l - from) * width]);
      }
      out[i] = float(sum);
    });
  }
};

}  // namespace mamba2_chunk_scan_kernel
