#pragma once

// The host side of the persistent product.

#include <algorithm>
#include <tourney/family.cuh>

#include "kernels/hopper/requirements.cuh"
#include "kernels/hopper/residency.cuh"
#include "kernels/hopper/tensor_map.cuh"
#include "kernels/matmul/kernel.cuh"

namespace matmul_kernel {

/// C[m][n] = A[m][k] · B, where each of `matrices` groups of rows has a B of its own.
struct operands_of_product {
  void const* a;
  void const* b;
  void* c;
  int m, k, n;
  int matrices = 1;
};

struct plan {
  problem work;
  tourney::geometry size;  ///< With as many clusters as the GPU runs at once.
};

inline problem describe(operands_of_product const& in, layout of_b, variant v, options o) {
  using tourney::ceil_div;
  require_addressable("m", in.m);
  require_addressable("k", in.k);
  require_addressable("n", in.n);
  problem p{};
  p.chosen = {o.stages, o.cluster_m, o.cluster_n, o.band, o.prefetch};
  p.m = in.m, p.k = in.k, p.n = in.n;
  p.patch_rows = ceil_div(in.m, v.tile_m * o.cluster_m);
  p.patch_cols = ceil_div(in.n, v.tile_n * o.cluster_n);
  p.steps = ceil_div(in.k, v.tile_k);
  p.a = static_cast<std::uint16_t const*>(in.a);
  p.b = static_cast<std::uint16_t const*>(in.b);
  p.c = static_cast<std::uint16_t*>(in.c);
  p.evict_b = o.evict_b;
  p.stagger = o.stagger;

  p.a_map = tensor_map(p.a, {{in.k, panel}, {in.m, v.tile_m / o.cluster_n}}, row_bytes);
  if (of_b == layout::k_major) {
    p.b_map = tensor_map(p.b, {{in.k, panel}, {in.matrices * in.n, v.tile_n / o.cluster_m}},
                         row_bytes, hopper::fetch_width(o.wide_fetch));
  } else {
    p.b_map = tensor_map(p.b, {{in.n, panel}, {in.k, v.tile_k / o.cluster_m}}, row_bytes);
  }
  int const cols = v.swap ? warp_rows : piece_width(v);
  int const rows = v.swap ? piece_width(v) : warp_rows;
  // The kernel prefetches this map even where it cannot use it.
  p.c_map = in.n % 8 == 0 ? tensor_map(p.c, {{in.n, cols}, {in.m, rows}}, 2 * cols) : p.a_map;
  return p;
}

template <class Tiling, class Schedule>
plan make_plan(operands_of_product const& in, options o) {
  require_sm_90a<Tiling>();
  dim3 const cluster(o.cluster_m, o.cluster_n);
  tourney::geometry size{cluster, dim3(Tiling::threads),
                         std::size_t(shared_bytes(Tiling::knobs, o.stages)), cluster};
  size.grid.z = resident_clusters(multiply<Tiling, Schedule>, size);
  return {describe(in, Tiling::b_by_rows ? layout::k_major : layout::mn_major, Tiling::knobs, o),
          size};
}

/// Splits the patches of the last wave as far as `o.splits` and the idle clusters allow.
inline plan with_dense_jobs(plan ready, variant v, options o, tourney::scratch& workspace) {
  problem& p = ready.work;
  int const clusters = ready.size.grid.z;
  int const patches = p.patch_rows * p.patch_cols;
  int const last_wave = patches % clusters;
  p.splits = last_wave == 0 ? 1 : std::min({o.splits, clusters / last_wave, p.steps});
  p.jobs = p.whole_jobs = patches;
  if (p.splits > 1) {
    p.whole_jobs -= last_wave;
    p.jobs = p.whole_jobs + last_wave * p.splits;
    std::size_t const tiles = last_wave * o.cluster_m * o.cluster_n;
    p.partials = workspace.take<float4>(tiles * p.splits * v.tile_m * v.tile_n / 4);
    p.arrivals = workspace.take_zeroed<unsigned>(tiles * 4 * v.consumers);
  }
  ready.size.grid.z = std::min(p.jobs, clusters);
  return ready;
}

}  // namespace matmul_kernel
