#pragma once

#include <algorithm>
#include <array>
#include <climits>
#include <tourney/family.cuh>

#include "kernels/gdn_fwd_h/kernel.cuh"
#include "kernels/hopper/requirements.cuh"
#include "kernels/hopper/tensor_map.cuh"

namespace gdn_fwd_h_kernel {

/// Stands for `scan<Pieces>` where a type is needed.
template <int Pieces>
struct built {};

/// Deals `count` chunks out to a cluster in equal laps. The relay reaches later blocks later, so
/// they get more: each chunk goes to the block that would be done soonest, less that delay.
inline void plan_segments(std::uint8_t (&starts)[max_cluster + 1], int count, options chosen) {
  int const longest = longest_segment(chosen.stages);
  int const laps = std::max(1, tourney::ceil_div(count, chosen.cluster * longest));
  int lengths[max_cluster];
  std::ranges::fill(lengths, 1);
  auto const lateness = [&](int rank) {
    return lengths[rank] == longest ? INT_MAX : 8 * lengths[rank] - chosen.skew * rank;
  };
  for (int dealt = chosen.cluster; dealt < tourney::ceil_div(count, laps); ++dealt) {
    int soonest = 0;
    for (int rank = 1; rank < chosen.cluster; ++rank) {
      if (lateness(rank) <= lateness(soonest)) soonest = rank;
    }
    ++lengths[soonest];
  }
  starts[0] = 0;
  for (int rank = 0; rank < chosen.cluster; ++rank) starts[rank + 1] = starts[rank] + lengths[rank];
}

}  // namespace gdn_fwd_h_kernel

struct gdn_fwd_h;

template <>
struct tourney::family<gdn_fwd_h> {
  static constexpr tourney::about about{
      .id = "gdn_fwd_h-b{batch}h{heads}s{steps}ds{state_size}",
      .summary =
          "The state h[64, state_size] of a gated delta net before each chunk of 128 steps. In a "
          "chunk, v = (u - w h) with row t scaled by exp(g_last - g_t); h = h exp(g_last) + k^T v",
      .types = "bf16",
      .source = gdn_fwd_h_source,
      .oldest_sm = 90,
      .newest_sm = 90};
  static constexpr tourney::tolerance tolerance{.relative_l2 = 0.015, .worst = 0.08};

  struct shape {
    int batch, heads, steps, state_size;
  };
  using variant = gdn_fwd_h_kernel::variant;
  using options = gdn_fwd_h_kernel::options;
  using bf16 = __nv_bfloat16;
  static constexpr int chunk = gdn_fwd_h_kernel::chunk;
  static constexpr int head_size = gdn_fwd_h_kernel::side;

  static constexpr tourney::space space{
      knob<&variant::pieces, 1, 2, 4>{
          "pieces of a chunk's steps; one is scaled while the next is multiplied"},
      knob<&options::cluster, 2, 4, 5, 6, 7, 8, 9, 10, 12, 16>{
          "blocks that share a sequence and relay its state"},
      knob<&options::skew, 0, 2, 4, 6, 8, 12>{
          "eighths of a chunk by which each block's segment is longer than the one before"},
      knob<&options::stages, 2, 3, 4>{
          "chunks of w and k in flight; a segment has at most 13 - 2 * stages chunks"},
      knob<&options::prefetch, 0, 1, 3>{"chunks beyond the stages that are prefetched into L2"},
      rule{"state_size is a multiple of 8", [](shape s) { return s.state_size % 8 == 0; }},
      rule{"batch and heads are below 65536, and batch * heads * (steps + 128) and "
           "256 * heads * max(state_size, 64) are below 2^31",
           [](shape s) {
             return s.batch < 65536 && s.heads < 65536 &&
                    1LL * s.batch * s.heads <= INT_MAX / (s.steps + 128LL) &&
                    256LL * s.heads * std::max(s.state_size, 64) <= INT_MAX;
           }}};

  struct buffers {
    bf16 const *k, *w, *u;
    float const* g;
    bf16* h;
  };

  static std::vector<aligned> alignments(shape, variant, options, buffers b) {
    return {{"k", b.k, 16}, {"w", b.w, 16}, {"u", b.u, 16}, {"g", b.g, 4}, {"h", b.h, 16}};
  }

  /// How fast a head forgets. Even heads keep a third of their state across a chunk. Odd heads keep
  /// nearly all, or a mistake in what is carried over many chunks would not show.
  __device__ static float forgetting(std::size_t head) { return head % 2 == 0 ? 1 : 1.0F / 32; }

  static constexpr std::array hard_inputs{"strong decay", "no decay"};

  static buffers declare(shape s, tensors& make) {
    float const rate = std::array{0.01F, 2.0F, 0.0F}[make.hard_input()];
    std::vector const keys{s.batch, s.steps, s.heads, head_size};
    auto const* k = make.input<bf16>("k", keys, [] __device__(size_t i, noise draws) {
      float squares = 0;
      for (int d = 0; d < head_size; ++d) {
        float const value = draws.normal(i - i % head_size + d);
        squares += value * value;
      }
      return draws.normal(i) * rsqrtf(squares);
    });
    auto const* w = make.input<bf16>("w", keys, [=] __device__(size_t i, noise draws) {
      return forgetting(i / head_size % s.heads) * (float(k[i]) / 4 + draws.normal(i) / 64);
    });
    auto const* u = make.input<bf16>(
        "u", {s.batch, s.steps, s.heads, s.state_size}, [=] __device__(size_t i, noise draws) {
          return sqrtf(forgetting(i / s.state_size % s.heads)) * draws.normal(i);
        });
    auto const* g =
        make.input<float>("g", {s.batch, s.steps, s.heads}, [=] __device__(size_t i, noise draws) {
          float sum = 0;
          for (size_t back = 0; back <= i / s.heads % s.steps % chunk; ++back) {
            sum -= rate * draws.uniform(i - back * s.heads);
          }
          return forgetting(i % s.heads) * sum;
        });
    return {k, w, u, g,
            make.output<bf16>(
                "h", {s.batch, ceil_div(s.steps, chunk), s.heads, head_size, s.state_size})};
  }

  static void reference(shape s, buffers b, expected& results) {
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
        for (int d = 0; d < head_size; ++d) {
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
          value += float(b.k[(first + t * s.heads) * head_size + d]) *
                   v[batch * values + (t * s.heads + head) * width + column];
        }
        h[states] = float(value);
      });
    }
  }

  struct plan {
    gdn_fwd_h_kernel::arguments arguments;
    gdn_fwd_h_kernel::maps maps;
    geometry size;
  };

  template <variant V>
  static plan prepare(shape s, options o, buffers b, scratch& /*workspace*/) {
    using namespace gdn_fwd_h_kernel;
    require_sm_90a<built<V.pieces>>();
    int const chunks = ceil_div(s.steps, chunk);
    int const rows = s.batch * s.steps;
    axis const keys[]{{s.heads * side, side}, {rows, chunk}};
    axis const values[]{{s.state_size, side}, {s.heads, 1}, {rows, chunk}};
    axis const states[]{{s.state_size, side}, {s.batch * chunks * s.heads * side, side}};
    arguments args{s.steps, s.heads, s.state_size, chunks, o, b.g, {}, b.k, b.w, b.u, b.h};
    plan_segments(args.starts, chunks - 1, o);
    return {args,
            {.k = tensor_map(b.k, keys, row_bytes),
             .w = tensor_map(b.w, keys, row_bytes),
             .u = tensor_map(b.u, values, row_bytes),
             .h = tensor_map(b.h, states, row_bytes)},
            {.grid = dim3(o.cluster * ceil_div(s.state_size, side), s.heads, s.batch),
             .block = block_threads,
             .shared_bytes = sizeof(storage),
             .cluster = dim3(o.cluster)}};
  }

  template <variant V>
  static void launch(plan const& planned, cudaStream_t stream) {
    launch_kernel(gdn_fwd_h_kernel::scan<V.pieces>, planned.size, stream, planned.arguments,
                  planned.maps);
  }
};
