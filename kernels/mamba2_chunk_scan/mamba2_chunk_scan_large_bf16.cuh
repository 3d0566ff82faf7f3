#pragma once

#include <algorithm>
#include <climits>
#include <tourney/family.cuh>

#include "kernels/hopper/requirements.cuh"
#include "kernels/hopper/tensor_map.cuh"
#include "kernels/mamba2_chunk_scan/large_kernel.cuh"
#include "kernels/mamba2_chunk_scan/problem.cuh"

namespace mamba2_chunk_scan_kernel::large {

inline constexpr tourney::space knobs_and_rules{
    tourney::knob_range<&variant::staged_tiles, 1, 3>{
        "output tiles of a warpgroup that may wait in shared memory"},
    tourney::knob_range<&options::team, 1, 64>{
        "blocks that take neighbouring heads of a chunk at once. More make accesses to x and the "
        "output more contiguous, but each block loads cb and C more often"},
    tourney::knob_range<&options::x_stages, 1, max_stages>{"heads of x in flight"},
    tourney::knob_range<&options::prev_stages, 1, max_stages>{"heads of prev in flight"},
    tourney::knob<&options::wide_fetch, false, true>{"L2 fetches 256 bytes from memory, not 128"},
    tourney::knob<&options::evict_inputs, false, true>{"x and prev are the first to leave L2"},
    tourney::knob<&options::evict_output, false, true>{"the output is the first to leave L2"},
    tourney::rule{"chunk is 128 or 256", [](sizes s) { return s.chunk == 128 || s.chunk == 256; }},
    tourney::rule{"state_size is a multiple of 8 and at most 512",
                  [](sizes s) { return s.state_size % 8 == 0 && s.state_size <= 512; }},
    tourney::rule{"head_size is a multiple of 64, and groups divides heads",
                  [](sizes s) { return s.head_size % side == 0 && s.heads % s.groups == 0; }},
    tourney::rule{
        "batch < 65536, heads <= 4096, head_size <= 512, and batch * heads * (steps + 256) < "
        "2^31",
        [](sizes s) {
          return s.batch < 65536 && s.heads <= 4096 && s.head_size <= 512 &&
                 1LL * s.batch * s.heads <= INT_MAX / (s.steps + 256LL);
        }},
    tourney::rule{"team divides heads / groups * head_size / 64",
                  [](sizes s, options o) {
                    return 1LL * s.heads / s.groups * (s.head_size / side) % o.team == 0;
                  }},
    tourney::rule{
        "with n = ceil(state_size / 64), 2 * staged_tiles + chunk / 64 * (n + x_stages) + "
        "n * prev_stages <= 26 tiles of shared memory",
        [](sizes s, variant v, options o) {
          return s.chunk <= 256 && s.state_size <= 512 &&
                 shared_bytes(s.chunk / side, tourney::ceil_div(s.state_size, side), v, o) <=
                     max_shared_bytes;
        }}};

/// A family of the kernel for many heads: all but its `about`.
template <class T>
struct description : problem<T> {
  static constexpr char const* summary =
      "Mamba-2's output, chunk by chunk. Row l is the sum over s <= l of "
      "cb[l, s] exp(dA_l - dA_s) dt_s x_s, plus exp(dA_l) C_l prev^T, plus D x_l. dA must not rise "
      "within a chunk. The heads of a group share cb and C";

  using shape = sizes;
  using variant = large::variant;
  using options = large::options;
  using buffers = typename problem<T>::buffers;
  static constexpr auto space = knobs_and_rules;

  static buffers declare(shape s, tourney::tensors& make) {
    return problem<T>::declare_for(s, make);
  }
  static void reference(shape s, buffers b, tourney::expected& results) {
    problem<T>::reference_for(s, b, results);
  }
  static std::vector<tourney::aligned> alignments(shape, variant, options, buffers b) {
    return problem<T>::alignments_of(b);
  }
  static bool is_empty(shape s) {
    return s.batch == 0 || s.heads == 0 || s.steps == 0 || s.head_size == 0;
  }

  struct plan {
    void (*kernel)(arguments<T>, maps);
    arguments<T> args;
    maps map;
    tourney::geometry size;
  };

  template <variant V>
  static plan prepare(shape s, options o, buffers b, tourney::scratch& /*workspace*/) {
    using tourney::ceil_div;
    using short_chunks = block<T, 128, V.staged_tiles>;
    using long_chunks = block<T, 256, V.staged_tiles>;
    require_sm_90a<long_chunks>();
    int const chunks = ceil_div(s.steps, s.chunk);
    int const depth = ceil_div(s.state_size, side);
    int const width = s.heads * s.head_size;
    int const units = s.batch * chunks * s.groups;
    int const rounds = width / side / s.groups / o.team;
    int const teams = std::clamp(tourney::multiprocessors() / o.team, 1, units * rounds);
    auto const map = [&](T const* data, int columns, int rows, int layers, int box_rows) {
      return tensor_map(data, {{columns, side}, {rows, box_rows}, {layers, 1}}, row_bytes,
                        hopper::fetch_width(o.wide_fetch));
    };
    axis const readouts[]{{s.state_size, side}, {s.groups, 1}, {s.steps, side}, {s.batch, 1}};
    return {s.chunk == 128 ? scan_heads<short_chunks> : scan_heads<long_chunks>,
            {s.heads, s.groups, chunks, depth, s.head_size / side, rounds, units * rounds, o, b.dt,
             b.da, b.d},
            {.cb = map(b.cb, s.chunk, s.chunk, units, side),
             .x = map(b.x, width, s.steps, s.batch, s.chunk),
             .c = tensor_map(b.c, readouts, row_bytes),
             .prev = map(b.prev, s.state_size, width, s.batch * chunks, side),
             .out = map(b.out, width, s.steps, s.batch, 16)},
            {.grid = dim3(teams * o.team),
             .block = long_chunks::threads,
             .shared_bytes = size_t(shared_bytes(s.chunk / side, depth, V, o))}};
  }

  template <variant V>
  static void launch(plan const& planned, cudaStream_t stream) {
    tourney::launch_kernel(planned.kernel, planned.size, stream, planned.args, planned.map);
  }
};

}  // namespace mamba2_chunk_scan_kernel::large

struct mamba2_chunk_scan_large_bf16;

template <>
struct tourney::family<mamba2_chunk_scan_large_bf16>
    : mamba2_chunk_scan_kernel::large::description<__nv_bfloat16> {
  static constexpr tourney::about about{
      .id =
          "mamba2_chunk_scan_large_bf16-b{batch}h{heads}s{steps}ds{state_size}c{chunk}"
          "[g{groups}][d{head_size}]",
      .summary = summary,
      .types = "bf16",
      .source = {mamba2_chunk_scan_large_source, mamba2_chunk_scan_large_block_source,
                 mamba2_chunk_scan_tiles_source},
      .oldest_sm = 90,
      .newest_sm = 90};
};
