#pragma once

// C[m][n] = A[m][k] · B[k][n] in fp16, by persistent clusters of warp-specialised blocks. One
// thread feeds a ring of stages by TMA, sharing loads across the cluster by multicast; consumer
// warpgroups multiply by wgmma, and store each finished tile by TMA.

#include <tourney/family.cuh>

#include "kernels/hopper/cluster.cuh"
#include "kernels/hopper/fragments.cuh"
#include "kernels/hopper/prefetch.cuh"
#include "kernels/hopper/ring.cuh"
#include "kernels/hopper/tma.cuh"
#include "kernels/hopper/warps.cuh"
#include "kernels/hopper/wgmma.cuh"

TOURNEY_EMBED_SOURCE(matmul_source);

namespace matmul_kernel {

using namespace hopper;

struct variant {
  int tile_m = 128;
  int tile_n = 128;
  int tile_k = 64;
  int consumers = 2;
  bool defer_store = false;
};

struct options {
  int stages = 4;
  int cluster_m = 2;
  int cluster_n = 1;
  int band = 8;
  bool prefetch = false;
};

constexpr int max_stages = 8;
constexpr int panel = 64;  // Elements in a swizzled row, the width of every TMA box.
constexpr int row_bytes = panel * sizeof(__half);
constexpr int warp_rows = 16;
constexpr int slot_bytes = warp_rows * row_bytes;  // A warp stages its output in two such slots.
constexpr int barrier_bytes = 1024;                // Padded, to keep the tiles aligned.

constexpr int accumulators(variant v) {
  return v.tile_m * v.tile_n / (v.consumers * warpgroup_threads);
}
constexpr int stage_bytes(variant v) { return (v.tile_m + v.tile_n) * v.tile_k * 2; }
constexpr int staging_bytes(variant v) { return v.consumers * 4 * 2 * slot_bytes; }
constexpr int shared_bytes(variant v, int stages) {
  return barrier_bytes + staging_bytes(v) + stages * stage_bytes(v);
}

template <variant V>
struct tiling {
  static constexpr int m = V.tile_m, n = V.tile_n, k = V.tile_k;
  static constexpr bool defer_store = V.defer_store;
  static constexpr int consumer_warps = 4 * V.consumers;
  static constexpr int slabs = m / (64 * V.consumers);  // Of 64 rows, for each consumer.
  static constexpr int panels = n / panel;
  static constexpr int a_panel_bytes = m * row_bytes;
  static constexpr int b_panel_bytes = k * row_bytes;
  static constexpr int a_bytes = k / panel * a_panel_bytes;
  static constexpr int stage = stage_bytes(V);
  static constexpr int staging = staging_bytes(V);
  // Only a whole warpgroup can give its registers away.
  static constexpr bool moves_registers = V.consumers == 2 && accumulators(V) > 64;
  static constexpr int threads = (consumer_warps + (moves_registers ? 4 : 1)) * warp_threads;
};

/// The grid is cluster_m × cluster_n × clusters. A patch is the part of C that a cluster's tiles
/// cover, and cluster z takes patches z, z + clusters, and so on.
struct problem {
  options chosen;
  int m, k, n;
  int patch_rows, patch_cols;
  int steps;  // Along k.
  __half const* a;
  __half const* b;
  CUtensorMap a_map, b_map, c_map;
};

template <class Tiling>
struct storage {
  ring<max_stages> barriers;
  alignas(barrier_bytes) unsigned char staging[Tiling::staging];
  unsigned char stages[Tiling::stage];  // The first of `options::stages`.
};

struct corner {
  int top, left;
};

/// Patches are numbered down the columns of a band of rows, so that those in flight together share
/// their operands in L2. Every other band runs backwards, to start on the columns just read.
template <class Tiling>
__device__ __forceinline__ corner locate(problem const& p, unsigned patch) {
  unsigned const band_patches = p.chosen.band * p.patch_cols;
  unsigned const band = patch / band_patches;
  unsigned const within = patch % band_patches;
  int const first_row = band * p.chosen.band;
  unsigned const height = min(p.chosen.band, p.patch_rows - first_row);
  int const row = first_row + within % height;
  int const col = band % 2 == 0 ? within / height : p.patch_cols - 1 - within / height;
  return {static_cast<int>(row * gridDim.x + blockIdx.x) * Tiling::m,
          static_cast<int>(col * gridDim.y + blockIdx.y) * Tiling::n};
}

/// While barriers and tensor maps get ready, each consumer thread asks for one line of A or B. The
/// grid covers as much of the start of k as it can.
template <class Tiling>
__device__ __forceinline__ void prefetch_operands(problem const& p) {
  unsigned const block = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
  unsigned const blocks = gridDim.x * gridDim.y * gridDim.z;
  unsigned const line = (threadIdx.x / warp_threads * blocks + block) * warp_threads + lane_index();
  unsigned const row_lines = tourney::ceil_div(p.n, panel);
  unsigned const panel_lines = p.m + panel * row_lines;
  int const depth = line / panel_lines * panel;
  int const within = line % panel_lines;
  if (within < p.m) {
    if (depth < p.k) prefetch_line(p.a + std::size_t(within) * p.k + depth);
  } else {
    int const row = depth + (within - p.m) / row_lines;
    if (row < p.k) prefetch_line(p.b + std::size_t(row) * p.n + (within - p.m) % row_lines * panel);
  }
}

__device__ __forceinline__ void load_slice(void* to, CUtensorMap const& map, int const (&at)[2],
                                           mbarrier& arrived, int sharers, std::uint16_t blocks) {
  if (sharers == 1) {
    tma_load(to, map, at, arrived);
  } else {
    tma_multicast(to, map, at, arrived, blocks);
  }
}

/// Blocks in a row of the cluster need the same A, and those in a column the same B. Each loads a
/// slice of rows for all of them.
template <class Tiling>
__device__ __forceinline__ void produce(problem const& p, storage<Tiling>& shared, corner tile) {
  int const cluster_m = gridDim.x, cluster_n = gridDim.y;
  int const a_row = blockIdx.y * Tiling::m >> (__ffs(cluster_n) - 1);
  int const b_row = blockIdx.x * Tiling::k >> (__ffs(cluster_m) - 1);
  std::uint16_t const same_b = ((1 << cluster_m) - 1) << blockIdx.y * cluster_m;
  std::uint16_t same_a = 1 << blockIdx.x;
  if (cluster_n > 1) same_a |= same_a << cluster_m;

  ring_cursor at{p.chosen.stages};
  for (int patch = blockIdx.z; patch < p.patch_rows * p.patch_cols;) {
#pragma unroll 1
    for (int depth = 0; depth < p.k; depth += Tiling::k, at.advance()) {
      mbarrier& arrived = shared.barriers.acquire(at, Tiling::stage);
      unsigned char* const a = shared.stages + at.stage * Tiling::stage;
      unsigned char* const b = a + Tiling::a_bytes;
#pragma unroll
      for (int i = 0; i < Tiling::k / panel; ++i) {
        load_slice(a + i * Tiling::a_panel_bytes + a_row * row_bytes, p.a_map,
                   {depth + i * panel, tile.top + a_row}, arrived, cluster_n, same_a);
      }
#pragma unroll
      for (int i = 0; i < Tiling::panels; ++i) {
        load_slice(b + i * Tiling::b_panel_bytes + b_row * row_bytes, p.b_map,
                   {tile.left + i * panel, depth + b_row}, arrived, cluster_m, same_b);
      }
    }
    patch += gridDim.z;
    if (patch < p.patch_rows * p.patch_cols) tile = locate<Tiling>(p, patch);
  }
}

/// A warp's rows of a finished tile, rounded to fp16. They leave in pieces of 16 × 64, through the
/// warp's own staging slots, so no warp waits for another.
template <class Tiling>
class output {
 public:
  static constexpr int pieces = Tiling::slabs * Tiling::panels;

  __device__ __forceinline__ output(problem const& p, storage<Tiling>& shared, int warp)
      : map_(p.c_map),
        slots_(shared.staging + warp * 2 * slot_bytes),
        first_row_(warp / 4 * Tiling::slabs * 64 + warp % 4 * warp_rows) {}

  __device__ __forceinline__ void move_to(corner tile) { tile_ = tile; }

  __device__ __forceinline__ void round(float const (&sums)[Tiling::slabs][Tiling::n / 2],
                                        int piece) {
#pragma unroll
    for (int i = 0; i < 4; ++i) {
      pack_columns<__half>(words_[piece][i], sums[piece / Tiling::panels],
                           piece % Tiling::panels * 4 + i);
    }
  }

  __device__ __forceinline__ void store(int piece) {
    int const lane = lane_index();
    unsigned char* const slot = slots_ + slot_offset_;
    slot_offset_ ^= slot_bytes;
    tma_store_wait<1>();
    __syncwarp();
#pragma unroll
    for (int i = 0; i < 4; ++i) {
      store_matrices(slot + swizzled<row_bytes>(lane % 16, 32 * i + lane / 16 * 16),
                     words_[piece][i]);
    }
    fence_async_shared();
    __syncwarp();
    if (elect_one()) {
      tma_store(slot, map_,
                {tile_.left + piece % Tiling::panels * panel,
                 tile_.top + first_row_ + piece / Tiling::panels * 64});
      tma_store_commit();
    }
  }

 private:
  CUtensorMap const& map_;
  unsigned char* slots_;
  int first_row_;
  int slot_offset_ = 0;
  corner tile_{};
  std::uint32_t words_[pieces][4][4];
};

template <class Tiling>
__device__ __forceinline__ void multiply_stage(float (&sums)[Tiling::slabs][Tiling::n / 2],
                                               descriptor<layout::k_major> a,
                                               descriptor<layout::mn_major> b, bool accumulate) {
  wgmma_fence();
#pragma unroll
  for (int depth = 0; depth < Tiling::k; depth += 16) {
#pragma unroll
    for (int slab = 0; slab < Tiling::slabs; ++slab) {
      int const a_offset = depth / panel * Tiling::a_panel_bytes + depth % panel * 2;
      wgmma<__half>(sums[slab], a + (a_offset + slab * 64 * row_bytes), b + depth * row_bytes,
                    accumulate || depth > 0);
    }
  }
  wgmma_commit();
}

template <class Tiling>
__device__ __forceinline__ void consume(problem const& p, storage<Tiling>& shared, corner tile,
                                        int warp) {
  constexpr int pieces = output<Tiling>::pieces;
  auto const a = k_major<row_bytes>(shared.stages + warp / 4 * Tiling::slabs * 64 * row_bytes);
  auto const b = mn_major<row_bytes>(shared.stages + Tiling::a_bytes, Tiling::b_panel_bytes);
  int const patches = p.patch_rows * p.patch_cols;
  int const tiles = tourney::ceil_div(patches - blockIdx.z, gridDim.z);

  // A stage is released to the whole cluster, but only if it will be filled again. So a producer
  // waits for every arrival, and no block can exit while one is on its way to it.
  int refills = tiles * p.steps - p.chosen.stages;
  bool const signals = lane_index() < gridDim.x * gridDim.y;
  auto const release = [&](int stage) {
    if (refills-- > 0 && signals) shared.barriers.empty[stage].arrive_at(lane_index());
  };

  ring_cursor at{p.chosen.stages};
  output<Tiling> out(p, shared, warp);
  float sums[Tiling::slabs][Tiling::n / 2];
  bool deferred = false;
  for (int patch = blockIdx.z; patch < patches;) {
    int previous = 0;
#pragma unroll 1
    for (int step = 0; step < p.steps; ++step, at.advance()) {
      shared.barriers.wait_full(at);
      int const offset = at.stage * Tiling::stage;
      multiply_stage<Tiling>(sums, a + offset, b + offset, step > 0);
      wgmma_wait<1>();
      if (step > 0) release(previous);
      previous = at.stage;
      if (Tiling::defer_store && deferred && step < pieces) {
#pragma unroll
        for (int piece = 0; piece < pieces; ++piece) {
          if (piece == step) out.store(piece);
        }
      }
    }
    // The tensor cores are still busy, which hides the divisions.
    out.move_to(tile);
    patch += gridDim.z;
    if (patch < patches) tile = locate<Tiling>(p, patch);
    deferred = Tiling::defer_store && patch < patches && p.steps >= pieces;

    wgmma_wait<0>();
    pin(sums);
    release(previous);
#pragma unroll
    for (int piece = 0; piece < pieces; ++piece) {
      out.round(sums, piece);
      if (!deferred) out.store(piece);
    }
  }
  tma_store_wait<0>();
}

template <class Tiling>
__global__ void __launch_bounds__(Tiling::threads, 1) multiply(__grid_constant__ problem const p) {
  auto& shared = dynamic_shared<storage<Tiling>>();
  int const warp = warp_index();
  int const cluster_blocks = gridDim.x * gridDim.y;
  if (warp == Tiling::consumer_warps && elect_one()) {
    prefetch_map(p.a_map);
    prefetch_map(p.b_map);
    shared.barriers.init(Tiling::consumer_warps * cluster_blocks);
    fence_barrier_init();
  }
  if (cluster_blocks > 1) cluster_arrive_relaxed();
  if (p.chosen.prefetch && warp < Tiling::consumer_warps) prefetch_operands<Tiling>(p);
  corner const first = locate<Tiling>(p, blockIdx.z);
  if (cluster_blocks > 1) {
    cluster_wait();
  } else {
    __syncthreads();
  }

  if (warp >= Tiling::consumer_warps) {
    if constexpr (Tiling::moves_registers) shrink_registers<40>();
    if (warp == Tiling::consumer_warps && elect_one()) produce(p, shared, first);
  } else {
    if constexpr (Tiling::moves_registers) grow_registers<232>();
    if (warp == 0 && elect_one()) prefetch_map(p.c_map);
    consume(p, shared, first, warp);
  }
}

}  // namespace matmul_kernel
