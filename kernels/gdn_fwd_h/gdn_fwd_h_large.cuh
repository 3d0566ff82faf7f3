#pragma once

#include <algorithm>
#include <climits>
#include <tourney/family.cuh>

#include "kernels/gdn_fwd_h/large_kernel.cuh"
#include "kernels/gdn_fwd_h/problem.cuh"
#include "kernels/hopper/requirements.cuh"
#include "kernels/hopper/tensor_map.cuh"

struct gdn_fwd_h_large;

template <>
struct tourney::family<gdn_fwd_h_large> : gdn_fwd_h_kernel::problem {
  static constexpr tourney::about about{
      .id =
          "gdn_fwd_h_large-b{batch}h{heads}k{key_heads}s{steps}d{head_size}ds{state_size}c{chunk}",
      .summary =
          "The state h[head_size, state_size] of a gated delta net before each chunk. In a chunk, "
          "v = (u - w h) with row t scaled by exp(g_last - g_t); h = h exp(g_last) + k^T v. "
          "Neighbouring heads share a key head",
      .types = "bf16",
      .source = {gdn_fwd_h_large_source, gdn_fwd_h_large_block_source, gdn_fwd_h_state_source},
      .oldest_sm = 90,
      .newest_sm = 90};

  using shape = gdn_fwd_h_kernel::sizes;
  using variant = gdn_fwd_h_kernel::large::variant;
  using options = gdn_fwd_h_kernel::large::options;

  static constexpr tourney::space space{
      knob<&variant::warpgroups, 1, 2>{
          "warpgroups in a block, which share w and k; each takes 64 columns of the state"},
      knob_range<&options::stages, 2, gdn_fwd_h_kernel::large::max_stages>{
          "pieces of 64 steps of w, u and k in flight"},
      knob_range<&options::staged_states, 1, gdn_fwd_h_kernel::large::max_staged_states>{
          "states that may wait in shared memory to be written"},
      knob<&options::cluster, 1, 2, 4, 8>{
          "blocks that share k by multicast, and w as far as they have one head"},
      knob<&options::prefetch, 0, 1, 2, 4, 8>{
          "pieces beyond the stages that are prefetched into L2, as contiguous ranges"},
      knob<&options::wide_fetch, false, true>{"L2 fetches 256 bytes from memory, not 128"},
      knob<&options::evict_inputs, false, true>{"w, u and k are the first to leave L2"},
      knob<&options::evict_states, false, true>{"h is the first to leave L2"},
      rule{"chunk is 64, 128 or 256",
           [](shape s) { return s.chunk == 64 || s.chunk == 128 || s.chunk == 256; }},
      rule{"head_size and state_size are multiples of 8, and head_size <= 128",
           [](shape s) { return (s.head_size | s.state_size) % 8 == 0 && s.head_size <= 128; }},
      rule{"key_heads divides heads", [](shape s) { return s.heads % s.key_heads == 0; }},
      rule{"batch and heads are below 65536, and batch * heads * (steps + 256) and "
           "128 * heads * max(state_size, 128) are below 2^31",
           [](shape s) {
             return s.batch < 65536 && s.heads < 65536 &&
                    1LL * s.batch * s.heads <= INT_MAX / (s.steps + 256LL) &&
                    128LL * s.heads * std::max(s.state_size, 128) <= INT_MAX;
           }},
      rule{"a second warpgroup needs state_size > 64",
           [](shape s, variant v) { return v.warpgroups == 1 || s.state_size > 64; }},
      rule{"a head has n = ceil(state_size / 64 / warpgroups) blocks; cluster divides n, or is n "
           "times a divisor of heads / key_heads",
           [](shape s, variant v, options o) {
             int const blocks = ceil_div(s.state_size, 64 * v.warpgroups);
             return blocks % o.cluster == 0 ||
                    (o.cluster % blocks == 0 && s.heads / s.key_heads % (o.cluster / blocks) == 0);
           }},
      rule{"with p = ceil(head_size / 64), stages * (2 * p + warpgroups) + staged_states * p * "
           "warpgroups <= 28 tiles of shared memory",
           [](shape s, variant v, options o) {
             return gdn_fwd_h_kernel::large::shared_bytes(v.warpgroups, s.head_size > 64 ? 2 : 1,
                                                          o) <= hopper::max_shared_bytes;
           }}};

  static buffers declare(shape s, tensors& make) { return declare_for(s, make); }
  static void reference(shape s, buffers b, expected& results) { reference_for(s, b, results); }
  static std::vector<aligned> alignments(shape, variant, options, buffers b) {
    return alignments_of(b);
  }

  static bool is_empty(shape s) {
    return s.batch == 0 || s.heads == 0 || s.steps == 0 || s.head_size == 0 || s.state_size == 0;
  }

  struct plan {
    gdn_fwd_h_kernel::large::arguments arguments;
    gdn_fwd_h_kernel::large::maps maps;
    geometry size;
  };

  template <variant V>
  static plan prepare(shape s, options o, buffers b, scratch& /*workspace*/) {
    using namespace hopper;
    using gdn_fwd_h_kernel::row_bytes, gdn_fwd_h_kernel::side;
    namespace large = gdn_fwd_h_kernel::large;
    require_sm_90a<large::block<V.warpgroups, 1>>();
    int const chunks = ceil_div(s.steps, s.chunk);
    int const head_blocks = ceil_div(s.state_size, side * V.warpgroups);
    auto const input = [&](bf16 const* data, int heads, int width, int sharers) {
      return tensor_map(data,
                        {{width, side}, {heads, 1}, {s.batch * s.steps, large::piece / sharers}},
                        row_bytes, hopper::fetch_width(o.wide_fetch));
    };
    axis const states[]{{s.state_size, side}, {s.head_size, side}, {s.batch * chunks * s.heads, 1}};
    return {
        {s.heads, s.key_heads, s.steps, s.head_size, s.state_size, chunks, s.chunk / large::piece,
         head_blocks, o, b.g, b.k, b.w, b.u},
        {.k = input(b.k, s.key_heads, s.head_size, o.cluster),
         .w = input(b.w, s.heads, s.head_size, std::min(o.cluster, head_blocks)),
         .u = input(b.u, s.heads, s.state_size, 1),
         .h = tensor_map(b.h, states, row_bytes)},
        {.grid = dim3(s.heads * head_blocks, s.batch),
         .block = large::block<V.warpgroups, 1>::threads,
         .shared_bytes = size_t(large::shared_bytes(V.warpgroups, ceil_div(s.head_size, side), o)),
         .cluster = dim3(o.cluster)}};
  }

  template <variant V>
  static void launch(plan const& planned, cudaStream_t stream) {
    using namespace gdn_fwd_h_kernel::large;
    bool const wide = planned.arguments.head_size > gdn_fwd_h_kernel::side;
    launch_kernel(wide ? recur<block<V.warpgroups, 2>> : recur<block<V.warpgroups, 1>>,
                  planned.size, stream, planned.arguments, planned.maps);
  }
};
