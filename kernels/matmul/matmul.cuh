#pragma once

#include <algorithm>
#include <tourney/family.cuh>

#include "kernels/hopper/requirements.cuh"
#include "kernels/hopper/residency.cuh"
#include "kernels/hopper/tensor_map.cuh"
#include "kernels/matmul/kernel.cuh"
#include "kernels/matmul/product.cuh"

struct matmul;

template <>
struct tourney::family<matmul> : matmul_kernel::product {
  static constexpr tourney::about about{
      .id = "matmul-{m}x{k}x{n}",
      .summary = "C[m,n] = A[m,k] * B[k,n], all row-major, accumulated in fp32",
      .types = "fp16",
      .source = matmul_source,
      .oldest_sm = 90,
      .newest_sm = 90};

  using variant = matmul_kernel::variant;
  using options = matmul_kernel::options;
  static constexpr tourney::space space{
      knob<&variant::tile_m, 64, 128, 256>{"rows of C in a block's tile"},
      knob<&variant::tile_n, 64, 128, 192, 256>{"columns of C in a block's tile"},
      knob<&variant::tile_k, 64, 128>{"depth of one pipeline stage"},
      knob<&variant::consumers, 1, 2>{"warpgroups that multiply; they divide the tile's rows"},
      knob<&variant::defer_store, false, true>{
          "keep a finished tile in registers, and store it during the next tile's first steps"},
      knob<&options::stages, 3, 4, 6, 8>{"stages in the shared-memory ring"},
      knob<&options::cluster_m, 1, 2>{"blocks of a cluster along m, which share loads of B"},
      knob<&options::cluster_n, 1, 2>{"blocks of a cluster along n, which share loads of A"},
      knob<&options::band, 1, 4, 8, 16>{"rows of clusters that tile order covers column by column"},
      knob<&options::prefetch, false, true>{"prefetch the start of A and B into L2 during setup"},
      rule{"k and n are multiples of 8", [](shape s) { return s.k % 8 == 0 && s.n % 8 == 0; }},
      rule{"tile_m / consumers is 64 or 128",
           [](variant v) { return v.tile_m == 64 * v.consumers || v.tile_m == 128 * v.consumers; }},
      rule{"tile_m * tile_n / (128 * consumers) <= 192 accumulators, or 128 with defer_store",
           [](variant v) { return accumulators(v) <= (v.defer_store ? 128 : 192); }},
      rule{"3 * (tile_m + tile_n) * tile_k * 2 + consumers * 16384 <= 231424 bytes",
           [](variant v) { return shared_bytes(v, 3) <= hopper::max_shared_bytes; }},
      rule{"stages * (tile_m + tile_n) * tile_k * 2 + consumers * 16384 <= 231424 bytes",
           [](variant v, options o) {
             return shared_bytes(v, o.stages) <= hopper::max_shared_bytes;
           }}};

  static std::vector<aligned> alignments(shape, variant, options, buffers b) {
    return {{"a", b.a, 16}, {"b", b.b, 16}, {"c", b.c, 16}};
  }

  struct plan {
    matmul_kernel::problem problem;
    geometry size;
  };

  template <variant V>
  static plan prepare(shape s, options o, buffers data, scratch& /*workspace*/) {
    using tiling = matmul_kernel::tiling<V>;
    hopper::require_sm_90a<tiling>();
    return make_plan(s, V, o, data, matmul_kernel::multiply<tiling>, tiling::threads);
  }

  template <variant V>
  static void launch(plan const& ready, cudaStream_t stream) {
    launch_kernel(matmul_kernel::multiply<matmul_kernel::tiling<V>>, ready.size, stream,
                  ready.problem);
  }

 private:
  static plan make_plan(shape s, variant v, options o, buffers data,
                        void (*kernel)(matmul_kernel::problem), int threads) {
    using namespace matmul_kernel;
    require_addressable("m", s.m);
    require_addressable("k", s.k);
    require_addressable("n", s.n);
    problem const work{
        .chosen = o,
        .m = s.m,
        .k = s.k,
        .n = s.n,
        .patch_rows = ceil_div(s.m, v.tile_m * o.cluster_m),
        .patch_cols = ceil_div(s.n, v.tile_n * o.cluster_n),
        .steps = ceil_div(s.k, v.tile_k),
        .a = data.a,
        .b = data.b,
        .a_map = tensor_map(data.a, {{s.k, panel}, {s.m, v.tile_m / o.cluster_n}}, row_bytes),
        .b_map = tensor_map(data.b, {{s.n, panel}, {s.k, v.tile_k / o.cluster_m}}, row_bytes),
        .c_map = tensor_map(data.c, {{s.n, panel}, {s.m, warp_rows}}, row_bytes)};
    dim3 const cluster(o.cluster_m, o.cluster_n);
    geometry size{cluster, dim3(threads), std::size_t(shared_bytes(v, o.stages)), cluster};
    size.grid.z = std::min(work.patch_rows * work.patch_cols, resident_clusters(kernel, size));
    return {work, size};
  }
};
