#pragma once

// The knobs of the persistent product, and the sizes that follow from them.

#include <algorithm>
#include <numeric>
#include <tourney/family.cuh>

#include "kernels/hopper/descriptor.cuh"
#include "kernels/hopper/ring.cuh"
#include "kernels/hopper/tma.cuh"
#include "kernels/hopper/warps.cuh"

TOURNEY_EMBED_SOURCE(matmul_tiling_source);

namespace matmul_kernel {

using namespace hopper;

struct variant {
  int tile_m = 128;
  int tile_n = 128;
  int tile_k = 64;
  int consumers = 2;
  bool defer_store = false;
  bool swap = false;  ///< Compute Cᵀ = Bᵀ · Aᵀ, since wgmma takes no fewer than 64 rows.
};

struct pipeline_options {
  int stages, cluster_m, cluster_n, band;
  bool prefetch;
};

struct options {
  int stages = 4;
  int cluster_m = 2;
  int cluster_n = 1;
  int band = 8;
  bool prefetch = false;
  int splits = 1;
  bool evict_b = false;
  bool wide_fetch = false;
  int stagger = 0;
};

constexpr int max_stages = 8;
constexpr int panel = 64;  // Elements in a swizzled row, the width of the boxes of A and B.
constexpr int row_bytes = panel * 2;
constexpr int slab_rows = 64;  // Of one wgmma.
constexpr int warp_rows = 16;
constexpr int slot_bytes = warp_rows * row_bytes;  // A warp stages its output in two such slots.
constexpr int barrier_bytes = 1024;                // Padded, to keep the tiles aligned.

/// The sides of the product that the tensor cores see. Consumers divide its height.
constexpr int height(variant v) { return v.swap ? v.tile_n : v.tile_m; }
constexpr int width(variant v) { return v.swap ? v.tile_m : v.tile_n; }

/// A warp's rows of that product leave in pieces of this width.
constexpr int piece_width(variant v) { return std::gcd(width(v), panel); }

constexpr int accumulators(variant v) {
  return v.tile_m * v.tile_n / (v.consumers * warpgroup_threads);
}

/// A deferred tile waits rounded, beside the next one's accumulators.
constexpr int tile_registers(variant v) { return accumulators(v) * (v.defer_store ? 3 : 2) / 2; }

/// What a consumer thread can have. Each quarter of an SM shares 512 among its warps, in eights.
constexpr int register_limit(variant v) {
  return v.consumers == 2 ? 232 : std::min(255, 512 / (v.consumers + 1) / 8 * 8);
}

/// With 40 more for addresses and counters.
constexpr bool fits_registers(variant v) { return tile_registers(v) + 40 <= register_limit(v); }

constexpr int stage_bytes(variant v) { return (v.tile_m + v.tile_n) * v.tile_k * 2; }
constexpr int staging_bytes(variant v) { return v.consumers * 4 * 2 * slot_bytes; }
constexpr int shared_bytes(variant v, int stages) {
  return barrier_bytes + staging_bytes(v) + stages * stage_bytes(v);
}

/// B is [k][n] if `LayoutB` is `mn_major`. Otherwise it is [n][k], as models store their weights,
/// and its rows set no limits on n or on a tile's columns.
template <class T, layout LayoutB, variant V>
struct tiling {
  using element = T;
  static constexpr bool b_by_rows = LayoutB == layout::k_major;
  static constexpr variant knobs = V;
  static constexpr int m = V.tile_m, n = V.tile_n, k = V.tile_k;
  static constexpr int consumer_warps = 4 * V.consumers;
  static constexpr int slabs = height(V) / (slab_rows * V.consumers);  // For each consumer.
  static constexpr int a_panel_bytes = m * row_bytes;
  static constexpr int b_panel_bytes = (b_by_rows ? n : k) * row_bytes;
  static constexpr int a_bytes = k / panel * a_panel_bytes;
  static constexpr int stage = stage_bytes(V);
  // Only a whole warpgroup can give its registers away.
  static constexpr bool moves_registers = V.consumers == 2 && accumulators(V) > 64;
  static constexpr int threads = (consumer_warps + (moves_registers ? 4 : 1)) * warp_threads;

  using sums = float[slabs][width(V) / 2];
};

template <class Tiling>
struct storage {
  ring<max_stages> barriers;
  alignas(barrier_bytes) unsigned char staging[staging_bytes(Tiling::knobs)];
  unsigned char stages[Tiling::stage];  // The first of `options::stages`.
};

/// The grid is cluster_m × cluster_n × clusters. A patch is the part of C that a cluster's tiles
/// cover. Cluster z takes jobs z, z + clusters, and so on: a patch each, or a part of its depth.
struct problem {
  pipeline_options chosen;
  int m, k, n;
  int patch_rows, patch_cols;
  int steps;  // Along k.
  std::uint16_t const* a;
  std::uint16_t const* b;
  CUtensorMap a_map, b_map, c_map;

  // Only where B is [n][k].
  std::uint16_t* c;
  bool evict_b;
  int jobs, whole_jobs;
  int splits;          // Parts of each patch that is not a whole job.
  float4* partials;    // [cluster][block][warp][quad][lane]
  unsigned* arrivals;  // [split patch][block][warp]
  int groups;
  int const* offsets;
  int stagger;
};

/// Divides by a side of the cluster, which is a power of two.
__device__ __forceinline__ int over_blocks(unsigned count, int side) {
  return count >> (__ffs(side) - 1);
}

/// A block's tile of C, whose rows end at `bottom` if not before.
struct place {
  int top, left;
  int bottom;
};

}  // namespace matmul_kernel
