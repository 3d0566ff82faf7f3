#pragma once

#include <algorithm>
#include <climits>
#include <tourney/family.cuh>

#include "kernels/gdn_fwd_h/kernel.cuh"
#include "kernels/gdn_fwd_h/problem.cuh"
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
struct tourney::family<gdn_fwd_h> : gdn_fwd_h_kernel::problem {
  static constexpr tourney::about about{
      .id = "gdn_fwd_h-b{batch}h{heads}s{steps}ds{state_size}",
      .summary =
          "The state h[64, state_size] of a gated delta net before each chunk of 128 steps. In a "
          "chunk, v = (u - w h) with row t scaled by exp(g_last - g_t); h = h exp(g_last) + k^T v",
      .types = "bf16",
      .source = {gdn_fwd_h_source, gdn_fwd_h_segment_source, gdn_fwd_h_recurrence_source,
                 gdn_fwd_h_state_source},
      .oldest_sm = 90,
      .newest_sm = 90};

  struct shape {
    int batch, heads, steps, state_size;
  };
  using variant = gdn_fwd_h_kernel::variant;
  using options = gdn_fwd_h_kernel::options;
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

  static gdn_fwd_h_kernel::sizes sizes_of(shape s) {
    return {s.batch, s.heads, s.heads, s.steps, head_size, s.state_size, chunk};
  }
  static buffers declare(shape s, tensors& make) { return declare_for(sizes_of(s), make); }
  static void reference(shape s, buffers b, expected& results) {
    reference_for(sizes_of(s), b, results);
  }
  static std::vector<aligned> alignments(shape, variant, options, buffers b) {
    return alignments_of(b);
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
