#pragma once

#include <cuda_bf16.h>

#include <algorithm>
#include <array>
#include <tourney/family.cuh>

namespace gdn_fwd_h_kernel {

struct sizes {
  int batch, heads, key_heads, steps, head_size, state_size, chunk;
};

/// The tensors and the reference that the gdn_fwd_h families share.
struct problem {
  using bf16 = __nv_bfloat16;

  static constexpr tourney::tolerance tolerance{.relative_l2 = 0.015, .worst = 0.08};

  struct buffers {
    bf16 const *k, *w, *u;
    float const* g;
    bf16* h;
  };

  static std::vector<tourney::aligned> alignments_of(buffers b) {
    return {{"k", b.k, 16}, {"w", b.w, 16}, {"u", b.u, 16}, {"g", b.g, 4}, {"h", b.h, 16}};
  }

  /// How fast a head forgets. Even heads keep a third of their state across a chunk. Odd heads keep
  /// nearly all, or a mistake in what is carried over many chunks would not show.
  __device__ static float forgetting(std::size_t head) { return head % 2 == 0 ? 1 : 1.0F / 32; }

  /// Where the key starts that goes with `row` of w, which counts steps and heads.
  __device__ static std::size_t key_of(sizes s, std::size_t row) {
    return row / (s.heads / s.key_heads) * s.head_size;
  }

  static constexpr std::array hard_inputs{"strong decay", "no decay"};

  static buffers declare_for(sizes s, tourney::tensors& make) {
    using tourney::noise;
    constexpr float rates[]{0.01F, 2.0F, 0.0F};
    float const rate = rates[make.hard_input()];
    // Where many keys crowd into a small head, full steps would make the state diverge.
    float const restraint = std::min(1.0F, 2.0F * s.head_size / s.chunk);
    auto const* k = make.input<bf16>("k", {s.batch, s.steps, s.key_heads, s.head_size},
                                     [=] __device__(size_t i, noise draws) {
                                       float squares = 0;
                                       for (int d = 0; d < s.head_size; ++d) {
                                         float const value = draws.normal(i - i % s.head_size + d);
                                         squares += value * value;
                                       }
                                       return draws.normal(i) * rsqrtf(squares);
                                     });
    auto const* w = make.input<bf16>(
        "w", {s.batch, s.steps, s.heads, s.head_size}, [=] __device__(size_t i, noise draws) {
          size_t const row = i / s.head_size;
          float const key = k[key_of(s, row) + i % s.head_size];
          return restraint * forgetting(row % s.heads) * (key / 4 + draws.normal(i) / 64);
        });
    auto const* u = make.input<bf16>(
        "u", {s.batch, s.steps, s.heads, s.state_size}, [=] __device__(size_t i, noise draws) {
          return sqrtf(forgetting(i / s.state_size % s.heads)) * draws.normal(i);
        });
    auto const* g =
        make.input<float>("g", {s.batch, s.steps, s.heads}, [=] __device__(size_t i, noise draws) {
          float sum = 0;
          for (size_t back = 0; back <= i / s.heads % s.steps % s.chunk; ++back) {
            sum -= rate * draws.uniform(i - back * s.heads);
          }
          return forgetting(i % s.heads) * sum;
        });
    return {k, w, u, g,
            make.output<bf16>("h", {s.batch, tourney::ceil_div(s.steps, s.chunk), s.heads,
                                    s.head_size, s.state_size})};
  }

  static void reference_for(sizes s, buffers b, tourney::expected& results) {
    using tourney::ceil_div, tourney::for_each_index;
    size_t const chunk = s.chunk, head_size = s.head_size;
    float* out = results.of(b.h);
    size_t const chunks = ceil_div(s.steps, chunk);
    size_t const width = s.state_size;
    size_t const states = s.heads * head_size * width;  // Of one chunk of one sequence.
    size_t const values = chunk * s.heads * width;
    auto* v = results.temporary<double>(s.batch * values);
    for_each_index(s.batch * states, [=] __device__(size_t i) {
      out[i / states * chunks * states + i % states] = 0;
    });
    for (size_t c = 0; c + 1 < chunks; ++c) {
      for_each_index(s.batch * values, [=] __device__(size_t i) {
        size_t const column = i % width, head = i / width % s.heads, batch = i / values;
        size_t const first = (batch * s.steps + c * chunk) * s.heads + head;
        size_t const row = first + i % values / width / s.heads * s.heads;
        float const* h = out + (batch * chunks + c) * states + head * head_size * width + column;
        double value = float(b.u[row * width + column]);
        for (size_t d = 0; d < head_size; ++d) {
          value -= double(float(b.w[row * head_size + d])) * h[d * width];
        }
        v[i] = value * exp(double(b.g[first + (chunk - 1) * s.heads]) - b.g[row]);
      });
      for_each_index(s.batch * states, [=] __device__(size_t i) {
        size_t const column = i % width, d = i / width % head_size, batch = i / states;
        size_t const head = i % states / width / head_size;
        size_t const first = (batch * s.steps + c * chunk) * s.heads + head;
        float* h = out + (batch * chunks + c) * states + i % states;
        double value = *h * exp(double(b.g[first + (chunk - 1) * s.heads]));
        for (size_t t = 0; t < chunk; ++t) {
          value += float(b.k[key_of(s, first + t * s.heads) + d]) *
                   v[batch * values + (t * s.heads + head) * width + column];
        }
        h[states] = float(value);
      });
    }
  }
};

}  // namespace gdn_fwd_h_kernel
