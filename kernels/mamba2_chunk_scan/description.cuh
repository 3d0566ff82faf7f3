#pragma once

#include <climits>
#include <tourney/family.cuh>

#include "kernels/hopper/requirements.cuh"
#include "kernels/hopper/tensor_map.cuh"
#include "kernels/mamba2_chunk_scan/kernel.cuh"
#include "kernels/mamba2_chunk_scan/problem.cuh"

namespace mamba2_chunk_scan_kernel {

struct shape {
  int batch, heads, steps, state_size;
};

/// The numeric knobs, with few enough values to sweep.
struct few_values {
  using block_heads = tourney::knob<&options::block_heads, 1, 2, 4>;
  using cluster = tourney::knob<&options::cluster, 1, 2, 4>;
  using slots = tourney::knob<&options::slots, 3, 4, 6, 8, 12>;
};

/// The same knobs with every value.
struct all_values {
  using block_heads = tourney::knob_range<&options::block_heads, 1, max_block_heads>;
  using cluster = tourney::knob<&options::cluster, 1, 2, 4, 8>;
  using slots = tourney::knob_range<&options::slots, 3, max_slots>;
};

template <class T, class Values>
constexpr auto space_of() {
  using tourney::ceil_div, tourney::knob, tourney::rule;
  return tourney::space{
      knob<&variant::rows, 64, 128>{"rows of a chunk in a block, a warpgroup for each 64"},
      knob<&variant::state_first, false, true>{"load and multiply C and prev before cb and x"},
      knob<&variant::tma_store, false, true>{"write the output by TMA, not by 16-byte stores"},
      typename Values::block_heads{"heads that a block takes in turn"},
      typename Values::cluster{"blocks of different heads that share cb and C by multicast"},
      typename Values::slots{"64x64 tiles of x and prev in flight"},
      knob<&options::prefetch, prefetching::none, prefetching::common, prefetching::all>{
          "inputs prefetched into L2 as contiguous ranges; cb and C are common to all heads"},
      knob<&options::wide_fetch, false, true>{"L2 fetches 256 bytes from memory, not 128"},
      knob<&options::evict_first, false, true>{"x and prev are the first to leave L2"},
      rule{"state_size is a multiple of 8 and at most 768",
           [](shape s) { return s.state_size % 8 == 0 && s.state_size <= 768; }},
      rule{"batch < 65536, heads <= 4096, steps <= 2^21, and batch * heads * (steps + 128) < 2^31",
           [](shape s) {
             return s.batch < 65536 && s.heads <= 4096 && s.steps <= 1 << 21 &&
                    1LL * s.batch * s.heads * (s.steps + 128) <= INT_MAX;
           }},
      rule{"block_heads * cluster divides heads",
           [](shape s, options o) { return s.heads % (o.block_heads * o.cluster) == 0; }},
      rule{"slots <= block_heads * (2 + ceil(state_size / 64)), the tiles that a block streams",
           [](shape s, options o) {
             return o.slots <= o.block_heads * (3 + (s.state_size - 1) / 64);
           }},
      rule{"1 + slots + rows / 64 * (2 + ceil(state_size / 64)) <= 27 tiles of shared memory",
           [](shape s, variant v, options o) {
             return s.state_size <= 768 && shared_bytes<T>(v.rows, ceil_div(s.state_size, 64),
                                                           o.slots) <= max_shared_bytes;
           }}};
}

/// A family of the kernel for few heads: all but its `about`.
template <class T, class Values>
struct description : problem<T> {
  static constexpr char const* summary =
      "Mamba-2's output in chunks of 128 steps, with head size 64. Row l is the sum over "
      "s <= l of cb[l, s] exp(dA_l - dA_s) dt_s x_s, plus exp(dA_l) C_l prev^T, plus D x_l";
  static constexpr tourney::source_files sources{
      mamba2_chunk_scan_source, mamba2_chunk_scan_loads_source, mamba2_chunk_scan_block_source,
      mamba2_chunk_scan_tiles_source};

  using shape = mamba2_chunk_scan_kernel::shape;
  using variant = mamba2_chunk_scan_kernel::variant;
  using options = mamba2_chunk_scan_kernel::options;
  using buffers = typename problem<T>::buffers;
  static constexpr auto space = space_of<T, Values>();

  static sizes sizes_of(shape s) {
    return {s.batch, s.heads, s.steps, s.state_size, chunk, 1, head_size};
  }
  static buffers declare(shape s, tourney::tensors& make) {
    return problem<T>::declare_for(sizes_of(s), make);
  }
  static void reference(shape s, buffers b, tourney::expected& results) {
    problem<T>::reference_for(sizes_of(s), b, results);
  }
  static std::vector<tourney::aligned> alignments(shape, variant, options, buffers b) {
    return problem<T>::alignments_of(b);
  }
  static bool is_empty(shape s) { return s.batch == 0 || s.heads == 0 || s.steps == 0; }

  struct plan {
    arguments<T> args;
    maps map;
    tourney::geometry size;
  };

  template <variant V>
  static plan prepare(shape s, options o, buffers b, tourney::scratch& /*workspace*/) {
    using tourney::ceil_div;
    require_sm_90a<block<V, T>>();
    int const chunks = ceil_div(s.steps, chunk);
    int const depth = ceil_div(s.state_size, side);
    auto const map = [&](T const* data, int columns, int rows, int layers, int box_rows) {
      return tensor_map(data, {{columns, side}, {rows, box_rows}, {layers, 1}}, row_bytes,
                        hopper::fetch_width(o.wide_fetch));
    };
    return {{s.steps, s.heads, s.state_size, chunks, depth, o, b.dt, b.da, b.d, b.out, b.cb, b.x,
             b.c, b.prev},
            {.cb = map(b.cb, chunk, chunk, s.batch * chunks, side),
             .x = map(b.x, s.heads * side, s.steps, s.batch, side),
             .c = map(b.c, s.state_size, s.steps, s.batch, side),
             .prev = map(b.prev, s.state_size, s.heads * side, s.batch * chunks, side),
             .out = map(b.out, s.heads * side, s.steps, s.batch, 16)},
            {.grid = dim3(s.heads / o.block_heads, ceil_div(s.steps, V.rows), s.batch),
             .block = block<V, T>::threads,
             .shared_bytes = size_t(shared_bytes<T>(V.rows, depth, o.slots)),
             .cluster = dim3(o.cluster)}};
  }

  template <variant V>
  static void launch(plan const& planned, cudaStream_t stream) {
    tourney::launch_kernel(scan<block<V, T>>, planned.size, stream, planned.args, planned.map);
  }
};

}  // namespace mamba2_chunk_scan_kernel
