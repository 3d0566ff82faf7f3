#pragma once

// What the families of the split product share on the host.

#include <algorithm>
#include <bit>
#include <tourney/family.cuh>

#include "kernels/hopper/requirements.cuh"
#include "kernels/hopper/residency.cuh"
#include "kernels/matmul/product.cuh"
#include "kernels/matmul_split_k/kernel.cuh"

namespace matmul_split_k_kernel {

using shape = matmul_kernel::product_shape;

/// `sides` is the rule that B's layout sets for k and n.
template <class Rule>
constexpr auto split_space(Rule sides) {
  using tourney::ceil_div;
  using tourney::knob;
  using tourney::rule;
  return tourney::space{
      knob<&variant::tile_m, 16, 32, 64>{"rows of C in a block's tile"},
      knob<&variant::tile_n, 16, 32, 64>{"columns of C in a block's tile"},
      knob<&variant::tile_k, 64, 128, 256>{"depth of one pipeline stage"},
      knob<&variant::load, hopper::loader::tma, hopper::loader::cp_async>{
          "how A and B reach shared memory"},
      knob<&options::splits, 1, 2, 4, 8, 16, 32, 64, 128>{
          "blocks that share the k of a tile; fewer if the GPU cannot run as many at once"},
      knob<&options::cluster, 1, 2, 4, 8, 16>{"splits that first add their sums within a cluster"},
      knob<&options::stages, 2, 4, 8, 16>{"stages in shared memory"},
      sides,
      rule{"m and n are at most 65536", [](shape s) { return s.m <= 65536 && s.n <= 65536; }},
      rule{"cluster <= splits", [](options o) { return o.cluster <= o.splits; }},
      rule{"splits <= ceil(k / tile_k)",
           [](shape s, variant v, options o) { return o.splits <= ceil_div(s.k, v.tile_k); }},
      rule{"k <= 4096 * splits, unless splits is 128",
           [](shape s, options o) { return s.k <= 4096 * o.splits || o.splits == 128; }},
      rule{"stages * (tile_m + tile_n) * tile_k * 2 <= 204800 bytes", [](variant v, options o) {
             return o.stages * (v.tile_m + v.tile_n) * v.tile_k * 2 <= 204800;
           }}};
}

template <class T, layout LayoutB>
struct split_product : matmul_kernel::product<T, LayoutB> {
  using typename matmul_kernel::product<T, LayoutB>::buffers;
  using variant = matmul_split_k_kernel::variant;
  using options = matmul_split_k_kernel::options;

  static std::vector<tourney::aligned> alignments(shape, variant, options, buffers b) {
    return {{"a", b.a, 16}, {"b", b.b, 16}, {"c", b.c, 4}};
  }

  struct plan {
    matmul_split_k_kernel::problem problem;
    tourney::geometry size;
  };

  template <variant V>
  static plan prepare(shape s, options o, buffers data, tourney::scratch& workspace) {
    require_sm_90a<tiling<T, LayoutB, V>>();
    return make_plan(s, V, o, data, workspace, multiply<tiling<T, LayoutB, V>>);
  }

  /// Blocks that wait for mail are launched cooperatively: none starts until there is room for all,
  /// whatever else holds the GPU. Those of one cluster start together anyway.
  template <variant V>
  static void launch(plan const& ready, cudaStream_t stream) {
    tourney::geometry size = ready.size;
    size.attribute.id = cudaLaunchAttributeCooperative;
    size.attribute.val.cooperative = ready.problem.mail != nullptr;
    tourney::launch_kernel(multiply<tiling<T, LayoutB, V>>, size, stream, ready.problem);
  }

 private:
  static plan make_plan(shape s, variant v, options o, buffers data, tourney::scratch& workspace,
                        void (*kernel)(matmul_split_k_kernel::problem)) {
    using tourney::ceil_div;
    require_addressable("k", s.k);
    tourney::geometry size{.grid = dim3(o.splits, ceil_div(s.n, v.tile_n), ceil_div(s.m, v.tile_m)),
                           .block = dim3(warpgroup_threads),
                           .shared_bytes = std::size_t(shared_bytes(v, o.stages)),
                           .cluster = dim3(o.cluster)};
    // Clusters of a tile wait for one another, so all of them must fit on the GPU together.
    long long const tiles = 1LL * size.grid.y * size.grid.z;
    int const clusters = static_cast<int>(
        std::clamp<long long>(resident_clusters(kernel, size) / tiles, 1, o.splits / o.cluster));
    int const splits = clusters * o.cluster;
    size.grid.x = splits;

    int const steps = ceil_div(s.k, v.tile_k);
    int const quads = v.tile_m * v.tile_n / 4;
    unsigned const slice = std::clamp(ceil_div(quads, splits), 8, warpgroup_threads);
    return {
        {.stages = o.stages,
         .cluster_log2 = std::countr_zero(unsigned(o.cluster)),
         .slice_log2 = std::countr_zero(std::bit_ceil(slice)),
         .split_steps = steps / splits,
         .long_splits = steps % splits,
         .c = reinterpret_cast<std::uint16_t*>(data.c),
         .mail = clusters > 1 ? workspace.take_zeroed<uint4>(tiles * clusters * quads) : nullptr,
         .in = {data.a, data.b, s.m, s.k, s.n, 1, tile_of(v), LayoutB}},
        size};
  }
};

}  // namespace matmul_split_k_kernel
