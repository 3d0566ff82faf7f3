#pragma once

#include <array>
#include <climits>
#include <tourney/family.cuh>

#include "kernels/hopper/requirements.cuh"
#include "kernels/hopper/tensor_map.cuh"
#include "kernels/mamba2_chunk_scan/kernel.cuh"

struct mamba2_chunk_scan;

template <>
struct tourney::family<mamba2_chunk_scan> {
  static constexpr tourney::about about{
      .id = "mamba2_chunk_scan-b{batch}h{heads}s{steps}ds{state_size}",
      .summary =
          "Mamba-2's output in chunks of 128 steps, with head size 64. Row l is the sum over "
          "s <= l of cb[l, s] exp(dA_l - dA_s) dt_s x_s, plus exp(dA_l) C_l prev^T, plus D x_l",
      .types = "fp16",
      .source = mamba2_chunk_scan_source,
      .oldest_sm = 90,
      .newest_sm = 90};
  static constexpr tourney::tolerance tolerance{.relative_l2 = 0.002, .worst = 0.01};

  struct shape {
    int batch, heads, steps, state_size;
  };
  using variant = mamba2_chunk_scan_kernel::variant;
  using options = mamba2_chunk_scan_kernel::options;
  using prefetching = mamba2_chunk_scan_kernel::prefetching;
  static constexpr int chunk = mamba2_chunk_scan_kernel::chunk;
  static constexpr int head_size = mamba2_chunk_scan_kernel::side;

  static constexpr tourney::space space{
      knob<&variant::rows, 64, 128>{"rows of a chunk in a block, a warpgroup for each 64"},
      knob<&variant::state_first, false, true>{"load and multiply C and prev before cb and x"},
      knob<&variant::tma_store, false, true>{"write the output by TMA, not by 16-byte stores"},
      knob<&options::block_heads, 1, 2, 4>{"heads that a block takes in turn"},
      knob<&options::cluster, 1, 2, 4>{
          "blocks of different heads that share cb and C by multicast"},
      knob<&options::slots, 3, 4, 6, 8, 12>{"64x64 tiles of x and prev in flight"},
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
             return s.state_size <= 768 &&
                    mamba2_chunk_scan_kernel::shared_bytes(v.rows, ceil_div(s.state_size, 64),
                                                           o.slots) <= hopper::max_shared_bytes;
           }}};

  struct buffers {
    __half const *cb, *x, *dt, *da, *c, *prev, *d;
    __half* out;
  };

  static std::vector<aligned> alignments(shape, variant, options, buffers b) {
    return {{"cb", b.cb, 16}, {"x", b.x, 16},       {"dt", b.dt, 4}, {"dA", b.da, 4},
            {"C", b.c, 16},   {"prev", b.prev, 16}, {"D", b.d, 2},   {"out", b.out, 16}};
  }

  static bool is_empty(shape s) { return s.batch == 0 || s.heads == 0 || s.steps == 0; }

  static constexpr std::array hard_inputs{"strong decay", "no decay"};

  /// The scales give the three terms about the same size.
  static buffers declare(shape s, tensors& make) {
    int const chunks = ceil_div(s.steps, chunk);
    std::vector const gates{s.batch, s.heads, chunks, chunk};
    std::vector const values{s.batch, s.steps, s.heads, head_size};
    float const rate = std::array{0.02F, 4.0F, 0.0F}[make.hard_input()];
    auto const running_sum = [=] __device__(size_t i, noise draws) {
      float sum = 0;
      for (size_t back = 0; back <= i % chunk; ++back) sum -= rate * draws.uniform(i - back);
      return sum;
    };
    return {make.input<__half>("cb", {s.batch, chunks, 1, chunk, chunk}),
            make.input<__half>("x", values),
            make.input<__half>("dt", gates, uniform{.high = 0.5F}),
            make.input<__half>("dA", gates, running_sum),
            make.input<__half>("C", {s.batch, s.steps, 1, s.state_size}),
            make.input<__half>("prev", {s.batch, chunks, s.heads, head_size, s.state_size},
                               normal{.deviation = 2.5F / sqrtf(float(s.state_size))}),
            make.input<__half>("D", {s.heads}, uniform{.low = 1, .high = 2}),
            make.output<__half>("out", values)};
  }

  static void reference(shape s, buffers b, expected& results) {
    float* out = results.of(b.out);
    size_t const chunks = ceil_div(s.steps, chunk);
    size_t const width = s.heads * head_size;
    for_each_index(size_t(s.batch) * s.steps * width, [=] __device__(size_t i) {
      auto const wide = [](__half value) { return double(float(value)); };
      size_t const head = i % width / head_size, row = i / width;
      size_t const batch = row / s.steps, c = row % s.steps / chunk, l = row % s.steps % chunk;
      size_t const gate = ((batch * s.heads + head) * chunks + c) * chunk;
      __half const* cb = b.cb + ((batch * chunks + c) * chunk + l) * chunk;
      __half const* prev = b.prev + ((batch * chunks + c) * width + i % width) * s.state_size;
      double const da = wide(b.da[gate + l]);
      double sum = 0;
      for (int n = 0; n < s.state_size; ++n) {
        sum += wide(b.c[row * s.state_size + n]) * wide(prev[n]);
      }
      sum = exp(da) * sum + wide(b.d[head]) * wide(b.x[i]);
      for (size_t from = 0; from <= l; ++from) {
        sum += wide(cb[from]) * exp(da - wide(b.da[gate + from])) * wide(b.dt[gate + from]) *
               wide(b.x[i - (l - from) * width]);
      }
      out[i] = float(sum);
    });
  }

  struct plan {
    mamba2_chunk_scan_kernel::arguments arguments;
    mamba2_chunk_scan_kernel::maps maps;
    geometry size;
  };

  template <variant V>
  static plan prepare(shape s, options o, buffers b, scratch& /*workspace*/) {
    using namespace mamba2_chunk_scan_kernel;
    require_sm_90a<block<V>>();
    int const chunks = ceil_div(s.steps, chunk);
    int const depth = ceil_div(s.state_size, side);
    auto const map = [&](__half const* data, int columns, int rows, int layers, int box_rows) {
      return tensor_map(
          data, {{columns, side}, {rows, box_rows}, {layers, 1}}, row_bytes,
          o.wide_fetch ? CU_TENSOR_MAP_L2_PROMOTION_L2_256B : CU_TENSOR_MAP_L2_PROMOTION_L2_128B);
    };
    return {{s.steps, s.heads, s.state_size, chunks, depth, o, b.dt, b.da, b.d, b.out, b.cb, b.x,
             b.c, b.prev},
            {.cb = map(b.cb, chunk, chunk, s.batch * chunks, side),
             .x = map(b.x, s.heads * side, s.steps, s.batch, side),
             .c = map(b.c, s.state_size, s.steps, s.batch, side),
             .prev = map(b.prev, s.state_size, s.heads * side, s.batch * chunks, side),
             .out = map(b.out, s.heads * side, s.steps, s.batch, 16)},
            {.grid = dim3(s.heads / o.block_heads, ceil_div(s.steps, V.rows), s.batch),
             .block = block<V>::threads,
             .shared_bytes = size_t(shared_bytes(V.rows, depth, o.slots)),
             .cluster = dim3(o.cluster)}};
  }

  template <variant V>
  static void launch(plan const& planned, cudaStream_t stream) {
    using namespace mamba2_chunk_scan_kernel;
    launch_kernel(scan<block<V>>, planned.size, stream, planned.arguments, planned.maps);
  }
};
