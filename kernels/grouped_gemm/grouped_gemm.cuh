#pragma once

#include <array>
#include <tourney/family.cuh>

#include "kernels/grouped_gemm/kernel.cuh"
#include "kernels/hopper/requirements.cuh"

struct grouped_gemm;

template <>
struct tourney::family<grouped_gemm> {
  static constexpr tourney::about about{
      .id = "grouped_gemm-g{groups}m{rows}[k{k}][n{n}][skew{skew}]",
      .summary =
          "C = A * B[g] for each group g of the rows of A[groups*rows,k], with B[groups,k,n] and "
          "the groups' row offsets on the device; groups are even at skew 1, and uneven or empty "
          "above it",
      .types = "bf16",
      .source = grouped_gemm_source,
      .oldest_sm = 90,
      .newest_sm = 90};
  // Rounding the result to bf16 costs 0.0017 in L2, and at worst 0.004.
  static constexpr tourney::tolerance tolerance{.relative_l2 = 6e-3, .worst = 1.5e-2};

  struct shape {
    int groups;
    int rows;  ///< The mean for a group.
    int k = 256;
    int n = 128;
    int skew = 1;
  };

  using variant = grouped_gemm_kernel::variant;
  using options = grouped_gemm_kernel::options;
  static constexpr tourney::space space{
      knob<&variant::tile_m, 16, 32, 64>{"rows of C in a block's tile"},
      knob<&variant::tile_n, 16, 32, 64, 128>{"columns of C in a block's tile"},
      knob<&variant::tile_k, 64, 128, 256>{"depth of one pipeline stage"},
      knob<&variant::load, hopper::loader::tma, hopper::loader::cp_async>{
          "how A and B reach shared memory"},
      knob<&options::stages, 1, 2, 3, 4>{"stages in shared memory"},
      knob<&options::guess_group, false, true>{
          "start on the group that even sizes would give, before the offsets arrive"},
      knob<&options::prefetch, false, true>{"prefetch A and B into L2 before the offsets arrive"},
      knob<&options::rows_first, false, true>{"number the blocks down C rather than across it"},
      knob<&options::staged_store, false, true>{"widen the stores of C through shared memory"},
      rule{"k and n are multiples of 8", [](shape s) { return s.k % 8 == 0 && s.n % 8 == 0; }},
      rule{"ceil(groups * rows / tile_m) and ceil(n / tile_n) are at most 65535",
           [](shape s, variant v) {
             return 1LL * s.groups * s.rows <= 65535 * v.tile_m && s.n <= 65535 * v.tile_n;
           }},
      rule{"stages <= ceil(k / tile_k)",
           [](shape s, variant v, options o) { return o.stages <= ceil_div(s.k, v.tile_k); }},
      rule{"stages * (tile_m + tile_n) * tile_k * 2 <= 204800 bytes", [](variant v, options o) {
             return o.stages * (v.tile_m + v.tile_n) * v.tile_k * 2 <= 204800;
           }}};

  using bf16 = __nv_bfloat16;
  struct buffers {
    bf16 const* a;
    bf16 const* b;
    int const* offsets;
    bf16* c;
  };

  static std::vector<aligned> alignments(shape, variant, options o, buffers b) {
    return {{"a", b.a, 16},
            {"b", b.b, 16},
            {"offsets", b.offsets, 4},
            {"c", b.c, o.staged_store ? 16U : 4U}};
  }

  static bool is_empty(shape s) { return s.groups == 0 || s.rows == 0 || s.n == 0; }

  static constexpr std::array hard_inputs{"groups of one row, then one with all the rest"};

  /// Above skew 1, every third group is empty and the others grow like a power of their index.
  static buffers declare(shape s, tensors& make) {
    int const total = s.groups * s.rows;
    bool const hard = make.hard_input() != 0;
    auto const offset = [=] __device__(std::size_t group, noise /*draws*/) {
      if (hard && group < s.groups) return static_cast<int>(group);
      if (s.skew == 1 || group == s.groups) return static_cast<int>(group) * s.rows;
      double const share = static_cast<double>(group - (group % 3 == 2)) / s.groups;
      return static_cast<int>(total * pow(share, s.skew));
    };
    return {make.input<bf16>("a", {total, s.k}), make.input<bf16>("b", {s.groups, s.k, s.n}),
            make.input<int>("offsets", {s.groups + 1}, offset),
            make.output<bf16>("c", {total, s.n})};
  }

  static void reference(shape s, buffers data, expected& results) {
    float* const c = results.of(data.c);
    for_each_index(std::size_t(s.groups) * s.rows * s.n, [=] __device__(std::size_t at) {
      std::size_t const row = at / s.n;
      std::size_t group = 0;
      while (data.offsets[group + 1] <= row) ++group;
      double sum = 0;
      for (int i = 0; i < s.k; ++i) {
        sum += __bfloat162float(data.a[row * s.k + i]) *
               __bfloat162float(data.b[(group * s.k + i) * s.n + at % s.n]);
      }
      c[at] = static_cast<float>(sum);
    });
  }

  struct plan {
    grouped_gemm_kernel::problem problem;
    geometry size;
  };

  template <variant V>
  static plan prepare(shape s, options o, buffers data, scratch& /*workspace*/) {
    hopper::require_sm_90a<grouped_gemm_kernel::tiling<V>>();
    hopper::require_addressable("k", s.k);
    return make_plan(s, V, o, data);
  }

  template <variant V>
  static void launch(plan const& ready, cudaStream_t stream) {
    using namespace grouped_gemm_kernel;
    launch_kernel(multiply<tiling<V>>, ready.size, stream, ready.problem);
  }

 private:
  static plan make_plan(shape s, variant v, options o, buffers data) {
    int const total = s.groups * s.rows;
    int const down = ceil_div(total, v.tile_m);
    int const across = ceil_div(s.n, v.tile_n);
    return {{.chosen = o,
             .groups = s.groups,
             .groups_per_row = 1.0F / static_cast<float>(s.rows),
             .offsets = data.offsets,
             .c = data.c,
             .in = {data.a, data.b, total, s.k, s.n, s.groups, tile_of(v)}},
            {.grid = o.rows_first ? dim3(down, across) : dim3(across, down),
             .block = dim3(hopper::warpgroup_threads),
             .shared_bytes = std::size_t(shared_bytes(v, o.stages))}};
  }
};
