#pragma once

#include <cstdint>
#include <tourney/family.cuh>

#include "kernels/cub_common/terms.cuh"
#include "kernels/cub_scan/policy.cuh"

namespace cub_scan {

template <class T>
constexpr auto space_of() {
  using tourney::knob, tourney::knob_range, tourney::rule;
  using V = variant<T>;
  return tourney::space{
      knob_range<&V::threads, 128, 1024, 32>{"threads in a block, which scans one tile"},
      knob_range<&V::items, 3, 32>{"elements that a thread scans"},
      knob<&V::transpose, false, true>{
          "load and store in coalesced order, and transpose in shared memory"},
      knob<&V::load, cub::LOAD_DEFAULT, cub::LOAD_CA, cub::LOAD_CG, cub::LOAD_CS>{
          "cache modifier of the loads"},
      knob<&V::delay, pause::none, pause::fixed, pause::backoff, pause::backoff_jitter,
           pause::backoff_window, pause::backon_window, pause::backon_jitter, pause::backon>{
          "how the pause between polls of earlier tiles changes: backoff doubles it, backon "
          "halves it, and jitter and window draw it at random"},
      knob_range<&V::delay_ns, 0, 2048, 4>{"the first such pause"},
      knob_range<&V::l2_write_ns, 0, 1500, 5>{
          "the pause before the first poll, in which earlier tiles' sums reach L2"},
      rule{"delay_ns is 0 if, and only if, delay is none",
           [](V v) { return (v.delay == pause::none) == (v.delay_ns == 0); }},
      rule{"with transpose, threads * items elements of at least 4 bytes fit in 48 KiB; 1/32 more "
           "if items is 8, 16 or 32",
           [](V v) {
             return !v.transpose ||
                    cub_common::exchange_bytes(v.threads, v.items, sizeof(accumulator<T>)) <=
                        cub_common::static_shared_bytes;
           }}};
}

template <class T>
struct inclusive_sum : cub_common::dispatched {
  static constexpr char const* summary = "Inclusive prefix sums of an array, by CUB's device scan";
  static constexpr tourney::tolerance tolerance{};  // See `exact_terms`.

  struct shape {
    int n;
  };

  using variant = cub_scan::variant<T>;
  static constexpr auto space = space_of<T>();

  struct buffers {
    T const* x;
    T* y;
  };

  static constexpr auto hard_inputs = cub_common::hard_terms;

  static buffers declare(shape s, tourney::tensors& make) {
    return {make.input<T>("x", {s.n}, cub_common::exact_terms<T>(s.n, make.hard_input() != 0)),
            make.output<T>("y", {s.n})};
  }

  static void reference(shape s, buffers b, tourney::expected& results) {
    auto const runs = cub_common::sum_runs(b.x, s.n, results);
    T* const y = results.of(b.y);
    tourney::for_each_index(runs.count, [=] __device__(std::size_t run) {
      auto sum = runs.before[run];
      std::size_t const end = min(std::size_t(s.n), (run + 1) * runs.length);
      for (std::size_t i = run * runs.length; i < end; ++i) y[i] = static_cast<T>(sum += b.x[i]);
    });
  }

  template <variant V>
  static tourney::launcher prepare(shape s, options, buffers b, tourney::scratch& workspace) {
    return cub_common::with_storage(
        workspace, [=](void* storage, std::size_t& bytes, cudaStream_t stream) {
          return dispatch<T, V>::Dispatch(storage, bytes, b.x, b.y, {}, {}, s.n, stream);
        });
  }
};

}  // namespace cub_scan

struct cub_scan_f32;

template <>
struct tourney::family<cub_scan_f32> : cub_scan::inclusive_sum<float> {
  static constexpr tourney::about about{
      .id = "cub_scan_f32-{n}", .summary = summary, .types = "fp32", .source = cub_scan_source};
};

struct cub_scan_i64;

template <>
struct tourney::family<cub_scan_i64> : cub_scan::inclusive_sum<std::int64_t> {
  static constexpr tourney::about about{
      .id = "cub_scan_i64-{n}", .summary = summary, .types = "int64", .source = cub_scan_source};
};

struct cub_scan_u8;

template <>
struct tourney::family<cub_scan_u8> : cub_scan::inclusive_sum<std::uint8_t> {
  static constexpr tourney::about about{
      .id = "cub_scan_u8-{n}", .summary = summary, .types = "uint8", .source = cub_scan_source};
};
