#pragma once

#include <array>
#include <tourney/family.cuh>

#include "kernels/swiglu/kernel.cuh"

namespace swiglu_kernel {

/// The numeric knobs, with few enough values to sweep.
struct few_values {
  using pack_bytes = tourney::knob<&variant::pack_bytes, 8, 16>;
  using vectors = tourney::knob<&variant::vectors, 1, 2, 4>;
  using threads = tourney::knob<&options::threads, 64, 128, 256, 512, 1024>;
  using resident_threads = tourney::knob<&options::resident_threads, 512, 1024, no_thread_limit>;
  using read_ahead_kib = tourney::knob<&options::read_ahead_kib, 0, 1024>;
};

/// The same knobs with every value, for a family that is compiled on demand.
struct all_values {
  using pack_bytes = tourney::knob<&variant::pack_bytes, 4, 8, 16>;
  using vectors = tourney::knob_range<&variant::vectors, 1, 8>;
  using threads = all_threads<options>;
  using resident_threads = all_resident_threads<options>;
  using read_ahead_kib = all_read_aheads<options>;
};

struct shape {
  int rows, cols;
};

template <class Values, class... Rules>
constexpr auto space_of(Rules... more) {
  using tourney::knob, tourney::rule;
  return tourney::space{
      typename Values::pack_bytes{"bytes in one load or store"},
      typename Values::vectors{"packs of each input that a thread takes"},
      knob<&variant::sigmoid, sigmoid_by::exp2, sigmoid_by::tanh>{
          "an exponential and a reciprocal, or one less exact tanh instruction"},
      typename Values::threads{"threads in a block"},
      typename Values::resident_threads{
          "most threads on an SM at once; fewer keep DRAM accesses closer to address order"},
      knob<&options::load_eviction, eviction::normal, eviction::first>{
          "L2 eviction priority of the inputs"},
      knob<&options::store_eviction, eviction::normal, eviction::first>{
          "L2 eviction priority of the output"},
      typename Values::read_ahead_kib{
          "how far ahead of its own tile a block prefetches each input into L2; 0 for no prefetch"},
      rule{"rows * cols <= 2^38", [](shape s) { return 1LL * s.rows * s.cols <= 1LL << 38; }},
      rule{"threads <= resident_threads",
           [](options o) { return o.threads <= o.resident_threads; }},
      rule{"read_ahead_kib * 1024 < rows * cols * 2",
           [](shape s, options o) { return o.read_ahead_kib * 1024ULL < 2ULL * s.rows * s.cols; }},
      more...};
}

/// What the swiglu families share: all but `about`, `tolerance` and `space`. T has 16 bits.
template <class T>
struct problem {
  static constexpr char const* summary = "silu(a) * b, element by element";

  using shape = swiglu_kernel::shape;
  using variant = swiglu_kernel::variant;
  using options = swiglu_kernel::options;

  struct buffers {
    T const* a;
    T const* b;
    T* y;
  };

  /// A bulk prefetch starts on 16 bytes.
  static std::vector<tourney::aligned> alignments(shape, variant v, options o, buffers b) {
    unsigned const pack = v.pack_bytes;
    unsigned const input = o.read_ahead_kib > 0 ? 16 : pack;
    return {{"a", b.a, input}, {"b", b.b, input}, {"y", b.y, pack}};
  }

  static constexpr std::array hard_inputs{"gates far above and below zero"};

  static buffers declare(shape s, tourney::tensors& make) {
    bool const hard = make.hard_input() != 0;
    auto const gates = [=] __device__(size_t i, tourney::noise draws) {
      return hard ? (i % 3 == 2 ? -100 : 100) * draws.uniform(i) : draws.normal(i);
    };
    return {make.input<T>("a", {s.rows, s.cols}, gates), make.input<T>("b", {s.rows, s.cols}),
            make.output<T>("y", {s.rows, s.cols})};
  }

  static void reference(shape s, buffers b, tourney::expected& results) {
    float* y = results.of(b.y);
    tourney::for_each_index(size_t(s.rows) * s.cols, [=] __device__(size_t i) {
      double const gate = float(b.a[i]);
      y[i] = float(gate / (1 + exp(-gate)) * float(b.b[i]));
    });
  }

  template <variant V>
  static void launch(shape s, options o, buffers b, cudaStream_t stream) {
    size_t const count = size_t(s.rows) * s.cols;
    size_t const tile = o.threads * V.vectors * V.pack_bytes / sizeof(T);
    auto const blocks = unsigned((count + tile - 1) / tile);
    launch_limited(gate_tiles<tiling<V, T>>, {.grid = blocks, .block = o.threads},
                   o.resident_threads, stream,
                   arguments<T>{.a = b.a,
                                .b = b.b,
                                .y = b.y,
                                .count = count,
                                .loads = l2_policy(o.load_eviction),
                                .stores = l2_policy(o.store_eviction),
                                .ahead = {count * sizeof(T), blocks, o.read_ahead_kib}});
  }
};

}  // namespace swiglu_kernel
