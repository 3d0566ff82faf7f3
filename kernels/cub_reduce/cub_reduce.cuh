#pragma once

#include <cstdint>
#include <tourney/family.cuh>

#include "kernels/cub_common/terms.cuh"
#include "kernels/cub_reduce/policy.cuh"

namespace cub_reduce {

template <class T>
constexpr auto space_of() {
  using tourney::knob, tourney::knob_range, tourney::rule;
  using V = variant<T>;
  return tourney::space{
      knob_range<&V::threads, 128, 1024, 32>{"threads in a block"},
      knob_range<&V::items, 1, 32>{"elements that a thread takes from each tile"},
      knob<&V::vector, 1, 2, 4>{"elements in one load"},
      knob<&V::algorithm, cub::BLOCK_REDUCE_RAKING_COMMUTATIVE_ONLY, cub::BLOCK_REDUCE_RAKING,
           cub::BLOCK_REDUCE_WARP_REDUCTIONS>{"how a block adds up its threads' sums"},
      knob<&V::load, cub::LOAD_DEFAULT, cub::LOAD_CA, cub::LOAD_CG, cub::LOAD_CS, cub::LOAD_LDG>{
          "cache modifier of the loads"},
      rule{"vector divides items", [](V v) { return v.items % v.vector == 0; }}};
}

template <class T>
struct sum : cub_common::dispatched {
  static constexpr char const* summary = "The sum of an array, by CUB's device reduction";
  static constexpr tourney::tolerance tolerance{};  // See `exact_terms`.

  struct shape {
    int n;
  };

  using variant = cub_reduce::variant<T>;
  static constexpr auto space = space_of<T>();

  struct buffers {
    T const* x;
    T* total;
  };

  static bool is_empty(shape) { return false; }

  static constexpr auto hard_inputs = cub_common::hard_terms;

  static buffers declare(shape s, tourney::tensors& make) {
    return {make.input<T>("x", {s.n}, cub_common::exact_terms<T>(s.n, make.hard_input() != 0)),
            make.output<T>("total", {1})};
  }

  static void reference(shape s, buffers b, tourney::expected& results) {
    auto const runs = cub_common::sum_runs(b.x, s.n, results);
    T* const total = results.of(b.total);
    tourney::for_each_index(
        1, [=] __device__(std::size_t) { *total = static_cast<T>(runs.before[runs.count]); });
  }

  template <variant V>
  static tourney::launcher prepare(shape s, options, buffers b, tourney::scratch& workspace) {
    return cub_common::with_storage(
        workspace, [=](void* storage, std::size_t& bytes, cudaStream_t stream) {
          return dispatch<T, V>::Dispatch(storage, bytes, b.x, b.total, s.n, {}, T{}, stream);
        });
  }
};

}  // namespace cub_reduce

struct cub_reduce_f32;

template <>
struct tourney::family<cub_reduce_f32> : cub_reduce::sum<float> {
  static constexpr tourney::about about{
      .id = "cub_reduce_f32-{n}", .summary = summary, .types = "fp32", .source = cub_reduce_source};
};

struct cub_reduce_i64;

template <>
struct tourney::family<cub_reduce_i64> : cub_reduce::sum<std::int64_t> {
  static constexpr tourney::about about{.id = "cub_reduce_i64-{n}",
                                        .summary = summary,
                                        .types = "int64",
                                        .source = cub_reduce_source};
};
