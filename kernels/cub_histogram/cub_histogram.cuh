#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <tourney/family.cuh>

#include "kernels/cub_histogram/policy.cuh"

namespace cub_histogram {

struct shape {
  int n, bins;
};

inline constexpr int most_shared_bins = 256;

template <class T>
constexpr auto space_of() {
  using tourney::knob, tourney::knob_range, tourney::rule;
  using V = variant<T>;
  return tourney::space{
      knob_range<&V::threads, 128, 1024, 32>{"threads in a block"},
      knob_range<&V::items, 2, 32>{"samples that a thread takes from each tile"},
      knob<&V::vector, 1, 2, 4>{"samples in one load"},
      knob<&V::order, cub::BLOCK_LOAD_DIRECT, cub::BLOCK_LOAD_STRIPED,
           cub::BLOCK_LOAD_WARP_TRANSPOSE>{
          "a thread's loads are neighbours, or coalesced, or coalesced and then transposed into "
          "neighbours in shared memory"},
      knob<&V::load, cub::LOAD_DEFAULT, cub::LOAD_CA, cub::LOAD_CG, cub::LOAD_CS, cub::LOAD_LDG>{
          "cache modifier of the loads"},
      knob<&V::merge_runs, false, true>{"count a thread's run of equal bins with one atomic"},
      knob<&V::memory, cub::GMEM, cub::SMEM, cub::BLEND>{
          "a block counts in global memory, or in shared memory, or every other block in each"},
      knob<&V::work_stealing, false, true>{"blocks take tiles from a queue, rather than in turn"},
      rule{sizeof(T) == 1 ? "n <= 2^30 and bins <= 256" : "n <= 2^30 and bins <= 65536",
           [](shape s) { return s.n <= 1 << 30 && s.bins <= (sizeof(T) == 1 ? 256 : 65536); }},
      rule{"vector divides items", [](V v) { return v.items % v.vector == 0; }},
      // Whole and partial tiles lay their warps out differently in the same shared memory.
      rule{"BLOCK_LOAD_WARP_TRANSPOSE needs work_stealing, which has a barrier between tiles",
           [](V v) { return v.order != cub::BLOCK_LOAD_WARP_TRANSPOSE || v.work_stealing; }},
      rule{"with BLOCK_LOAD_WARP_TRANSPOSE, threads * items samples fit in 48 KiB beside 1040 "
           "bytes; 1/32 more if items is 8, 16 or 32",
           [](V v) {
             constexpr int counters = 1040;
             return v.order != cub::BLOCK_LOAD_WARP_TRANSPOSE ||
                    counters + cub_common::exchange_bytes(v.threads, v.items, sizeof(T)) <=
                        cub_common::static_shared_bytes;
           }},
      rule{"memory stays SMEM for more than 256 bins, where CUB ignores it",
           [](shape s, V v) { return s.bins <= most_shared_bins || v.memory == cub::SMEM; }}};
}

template <class T>
struct even : cub_common::dispatched {
  static constexpr char const* summary =
      "How many samples lie in each of [0, 1), [1, 2) and so on, by CUB's device histogram";
  static constexpr tourney::tolerance tolerance{};

  using shape = cub_histogram::shape;
  using variant = cub_histogram::variant<T>;
  static constexpr auto space = space_of<T>();

  struct buffers {
    T const* samples;
    int* counts;
  };

  static bool is_empty(shape s) { return s.bins == 0; }

  enum inputs { ordinary, runs, strays };
  static constexpr std::array hard_inputs{"long runs in one bin",
                                          "samples on the edges of bins, and outside them all"};

  static buffers declare(shape s, tourney::tensors& make) {
    int const kind = make.hard_input();
    auto const sample = [=] __device__(std::size_t i, tourney::noise draws) {
      int const bin = draws.bits(kind == runs ? i / 1001 : i) % s.bins;
      if (kind != strays) return T(bin + 0.99F * draws.uniform(~i));
      if (std::is_floating_point_v<T> && i % 7 == 6) return T(i % 2 == 0 ? NAN : INFINITY);
      return T(3 * bin + int(i % 3) - s.bins);
    };
    return {make.input<T>("samples", {s.n}, sample), make.output<int>("counts", {s.bins})};
  }

  static void reference(shape s, buffers b, tourney::expected& results) {
    int* const counts = results.of(b.counts);
    tourney::for_each_index(s.bins, [=] __device__(std::size_t bin) { counts[bin] = 0; });
    tourney::for_each_index(s.n, [=] __device__(std::size_t i) {
      float const sample = b.samples[i];
      if (sample >= 0 && sample < s.bins) atomicAdd(counts + int(sample), 1);
    });
  }

  template <variant V>
  static tourney::launcher prepare(shape s, options, buffers b, tourney::scratch& workspace) {
    return cub_common::with_storage(
        workspace, [=](void* storage, std::size_t& bytes, cudaStream_t stream) {
          return dispatch<T, V>::DispatchEven(storage, bytes, b.samples, {b.counts}, {s.bins + 1},
                                              {0}, {level<T>(s.bins)}, s.n, 1, s.n, stream,
                                              cuda::std::bool_constant<sizeof(T) == 1>{});
        });
  }
};

}  // namespace cub_histogram

struct cub_histogram_u8;

template <>
struct tourney::family<cub_histogram_u8> : cub_histogram::even<std::uint8_t> {
  static constexpr tourney::about about{.id = "cub_histogram_u8-{n}x{bins}",
                                        .summary = summary,
                                        .types = "uint8",
                                        .source = cub_histogram_source};
};

struct cub_histogram_f32;

template <>
struct tourney::family<cub_histogram_f32> : cub_histogram::even<float> {
  static constexpr tourney::about about{.id = "cub_histogram_f32-{n}x{bins}",
                                        .summary = summary,
                                        .types = "fp32",
                                        .source = cub_histogram_source};
};
