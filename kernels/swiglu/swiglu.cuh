#pragma once

#include <array>
#include <tourney/family.cuh>

#include "kernels/swiglu/kernel.cuh"

struct swiglu;

template <>
struct tourney::family<swiglu> {
  static constexpr tourney::about about{.id = "swiglu-{rows}x{cols}",
                                        .summary = "silu(a) * b, element by element",
                                        .types = "fp16",
                                        .source = swiglu_source,
                                        .oldest_sm = 80};
  static constexpr tourney::tolerance tolerance{.relative_l2 = 1e-3, .worst = 4e-3};

  struct shape {
    int rows, cols;
  };
  using variant = swiglu_kernel::variant;
  using options = swiglu_kernel::options;
  using sigmoid_by = swiglu_kernel::sigmoid_by;
  using eviction = streaming::eviction;
  static constexpr tourney::space space{
      knob<&variant::pack_bytes, 8, 16>{"bytes in one load or store"},
      knob<&variant::vectors, 1, 2, 4>{"packs of each input that a thread takes"},
      knob<&variant::sigmoid, sigmoid_by::exp2, sigmoid_by::tanh>{
          "an exponential and a reciprocal, or one less exact tanh instruction"},
      knob<&options::threads, 64, 128, 256, 512, 1024>{"threads in a block"},
      knob<&options::resident_threads, 512, 1024, streaming::no_thread_limit>{
          "most threads on an SM at once; fewer keep DRAM accesses closer to address order"},
      knob<&options::load_eviction, eviction::normal, eviction::first>{
          "L2 eviction priority of the inputs"},
      knob<&options::store_eviction, eviction::normal, eviction::first>{
          "L2 eviction priority of the output"},
      knob<&options::read_ahead_kib, 0, 1024>{
          "how far ahead of its own tile a block prefetches each input into L2; 0 for no prefetch"},
      rule{"rows * cols <= 2^38", [](shape s) { return 1LL * s.rows * s.cols <= 1LL << 38; }},
      rule{"threads <= resident_threads",
           [](options o) { return o.threads <= o.resident_threads; }},
      rule{"read_ahead_kib * 1024 < rows * cols * 2", [](shape s, options o) {
             return o.read_ahead_kib * 1024ULL < sizeof(__half) * s.rows * s.cols;
           }}};

  struct buffers {
    __half const* a;
    __half const* b;
    __half* y;
  };

  /// A bulk prefetch starts on 16 bytes.
  static std::vector<aligned> alignments(shape, variant v, options o, buffers b) {
    unsigned const pack = v.pack_bytes;
    unsigned const input = o.read_ahead_kib > 0 ? 16 : pack;
    return {{"a", b.a, input}, {"b", b.b, input}, {"y", b.y, pack}};
  }

  static constexpr std::array hard_inputs{"gates far above and below zero"};

  static buffers declare(shape s, tensors& make) {
    bool const hard = make.hard_input() != 0;
    auto const gates = [=] __device__(size_t i, noise draws) {
      return hard ? (i % 3 == 2 ? -100 : 100) * draws.uniform(i) : draws.normal(i);
    };
    return {make.input<__half>("a", {s.rows, s.cols}, gates),
            make.input<__half>("b", {s.rows, s.cols}), make.output<__half>("y", {s.rows, s.cols})};
  }

  static void reference(shape s, buffers b, expected& results) {
    float* y = results.of(b.y);
    for_each_index(size_t(s.rows) * s.cols, [=] __device__(size_t i) {
      double const gate = float(b.a[i]);
      y[i] = float(gate / (1 + exp(-gate)) * float(b.b[i]));
    });
  }

  template <variant V>
  static void launch(shape s, options o, buffers b, cudaStream_t stream) {
    using namespace swiglu_kernel;
    size_t const count = size_t(s.rows) * s.cols;
    size_t const tile = o.threads * V.vectors * V.pack_bytes / sizeof(__half);
    auto const blocks = unsigned((count + tile - 1) / tile);
    launch_limited(gate_tiles<tiling<V>>, {.grid = blocks, .block = o.threads}, o.resident_threads,
                   stream,
                   arguments{.a = b.a,
                             .b = b.b,
                             .y = b.y,
                             .count = count,
                             .loads = l2_policy(o.load_eviction),
                             .stores = l2_policy(o.store_eviction),
                             .ahead = {count * sizeof(__half), blocks, o.read_ahead_kib}});
  }
};
