#pragma once

// C[m][n] = A[m][k] · B in a 16-bit type, by persistent clusters of warp-specialised blocks. One
// thread feeds a ring of stages by TMA, sharing loads across the cluster by multicast; consumer
// warpgroups multiply by wgmma, and store each finished tile by TMA.

#include <tourney/family.cuh>

#include "kernels/hopper/cluster.cuh"
#include "kernels/hopper/wgmma.cuh"
#include "kernels/matmul/output.cuh"
#include "kernels/matmul/tiling.cuh"

TOURNEY_EMBED_SOURCE(matmul_source);

namespace matmul_kernel {

/// Blocks in a row of the cluster need the same A, and those in a column the same B. Each loads a
/// slice of rows for all of them.
template <class Tiling>
class producer {
 public:
  __device__ __forceinline__ producer(problem const& p, storage<Tiling>& shared)
      : p_(p),
        shared_(shared),
        cluster_m_(gridDim.x),
        cluster_n_(gridDim.y),
        a_row_(over_blocks(blockIdx.y * Tiling::m, cluster_n_)),
        b_row_(over_blocks(blockIdx.x * Tiling::b_panel_bytes / row_bytes, cluster_m_)),
        same_b_(((1 << cluster_m_) - 1) << blockIdx.y * cluster_m_),
        same_a_(1 << blockIdx.x),
        at_{p.chosen.stages} {
    if (cluster_n_ > 1) same_a_ |= same_a_ << cluster_m_;
    if constexpr (Tiling::b_by_rows) {
      if (cluster_n_ > 2) same_a_ |= same_a_ << 2 * cluster_m_;
      if (p.evict_b) b_policy_ = make_policy(eviction::first);
    }
  }

  /// With a stagger, each cluster starts at a depth of its own, and wraps around. That spreads
  /// their reads over memory where B's rows are a power of two apart.
  template <class Schedule>
  __device__ __forceinline__ void load(Schedule const& work) {
    int const first = work.first_step() * Tiling::k;
    if constexpr (Schedule::splits) {
      int const skipped = blockIdx.z * p_.stagger % work.steps() * Tiling::k;
#pragma unroll 1
      for (int step = 0, depth = skipped; step < work.steps(); ++step, at_.advance()) {
        load_stage(work, first + depth);
        depth += Tiling::k;
        if (depth == work.steps() * Tiling::k) depth = 0;
      }
    } else {
#pragma unroll 1
      for (int depth = first; depth < p_.k; depth += Tiling::k, at_.advance())
        load_stage(work, depth);
    }
  }

 private:
  template <class Schedule>
  __device__ __forceinline__ void load_stage(Schedule const& work, int depth) {
    place const tile = work.tile();
    mbarrier& arrived = shared_.barriers.acquire(at_, Tiling::stage);
    unsigned char* const a = shared_.stages + at_.stage * Tiling::stage;
    unsigned char* const b = a + Tiling::a_bytes;
#pragma unroll
    for (int i = 0; i < Tiling::k / panel; ++i) {
      load_slice(a + i * Tiling::a_panel_bytes + a_row_ * row_bytes, p_.a_map,
                 {depth + i * panel, tile.top + a_row_}, arrived, cluster_n_, same_a_, {});
    }
#pragma unroll
    for (int i = 0; i < (Tiling::b_by_rows ? Tiling::k : Tiling::n) / panel; ++i) {
      int const col = Tiling::b_by_rows ? depth : tile.left;
      int const row = Tiling::b_by_rows ? work.first_row_of_b() + tile.left : depth;
      load_slice(b + i * Tiling::b_panel_bytes + b_row_ * row_bytes, p_.b_map,
                 {col + i * panel, row + b_row_}, arrived, cluster_m_, same_b_, b_policy_);
    }
  }

  static __device__ __forceinline__ void load_slice(void* to, CUtensorMap const& map,
                                                    int const (&at)[2], mbarrier& arrived,
                                                    int sharers, std::uint16_t blocks,
                                                    cache_policy policy) {
    if (sharers == 1) {
      tma_load(to, map, at, arrived, policy);
    } else {
      tma_multicast(to, map, at, arrived, blocks, policy);
    }
  }

  problem const& p_;
  storage<Tiling>& shared_;
  int const cluster_m_, cluster_n_;
  int const a_row_, b_row_;
  std::uint16_t const same_b_;
  std::uint16_t same_a_;
  cache_policy b_policy_;
  ring_cursor at_;
};

template <class Tiling, class Schedule>
__device__ __forceinline__ void produce(problem const& p, storage<Tiling>& shared, Schedule work) {
  if (!Schedule::needs_whole_warp && !elect_one()) return;
  producer<Tiling> loader(p, shared);
  for (; !work.done(); work.advance()) {
    if (!Schedule::needs_whole_warp || elect_one()) loader.load(work);
    if constexpr (Schedule::needs_whole_warp) __syncwarp();
  }
}

/// `left` has the consumer's slabs, and `right` the whole width.
template <class Tiling, layout Right>
__device__ __forceinline__ void multiply_stage(typename Tiling::sums& sums,
                                               descriptor<layout::k_major> left,
                                               descriptor<Right> right, bool accumulate) {
  auto const along = [](int depth, int rows) {
    return depth / panel * rows * row_bytes + depth % panel * 2;
  };
  wgmma_fence();
#pragma unroll
  for (int depth = 0; depth < Tiling::k; depth += 16) {
#pragma unroll
    for (int slab = 0; slab < Tiling::slabs; ++slab) {
      wgmma<typename Tiling::element>(
          sums[slab], left + (along(depth, height(Tiling::knobs)) + slab * slab_rows * row_bytes),
          right + (Tiling::b_by_rows ? along(depth, width(Tiling::knobs)) : depth * row_bytes),
          accumulate || depth > 0);
    }
  }
  wgmma_commit();
}

template <class Tiling>
__device__ __forceinline__ auto right_operand(storage<Tiling>& shared) {
  if constexpr (Tiling::b_by_rows) {
    return k_major<row_bytes>(shared.stages + (Tiling::knobs.swap ? 0 : Tiling::a_bytes));
  } else {
    return mn_major<row_bytes>(shared.stages + Tiling::a_bytes, Tiling::b_panel_bytes);
  }
}

template <class Tiling, class Schedule>
__device__ __forceinline__ void consume(problem const& p, storage<Tiling>& shared, Schedule work,
                                        int warp) {
  constexpr variant knobs = Tiling::knobs;
  constexpr int pieces = output<Tiling>::pieces;
  int const first_row = warp / 4 * Tiling::slabs * slab_rows;
  auto const left = k_major<row_bytes>(shared.stages + (knobs.swap ? Tiling::a_bytes : 0) +
                                       first_row * row_bytes);
  auto const right = right_operand(shared);

  // A stage is released to the whole cluster, but only if it will be filled again. So a producer
  // waits for every arrival, and no block can exit while one is on its way to it.
  int refills = work.all_steps() - p.chosen.stages;
  bool const signals = lane_index() < gridDim.x * gridDim.y;
  auto const release = [&](int stage) {
    if (refills-- > 0 && signals) shared.barriers.empty[stage].arrive_at(lane_index());
  };

  ring_cursor at{p.chosen.stages};
  output<Tiling> out(p, shared, warp);
  typename Tiling::sums sums;
  bool deferred = false;
  while (!work.done()) {
    // A consumer with no rows leaves the tensor cores to the others.
    bool const has_rows =
        !Tiling::b_by_rows || work.tile().top + (knobs.swap ? 0 : first_row) < work.tile().bottom;
    int previous = 0;
#pragma unroll 1
    for (int step = 0, steps = work.steps(); step < steps; ++step, at.advance()) {
      shared.barriers.wait_full(at);
      int const offset = at.stage * Tiling::stage;
      if (has_rows) multiply_stage<Tiling>(sums, left + offset, right + offset, step > 0);
      wgmma_wait<1>();
      if (step > 0) release(previous);
      previous = at.stage;
      if (knobs.defer_store && deferred && step < pieces) {
#pragma unroll
        for (int piece = 0; piece < pieces; ++piece) {
          if (piece == step) out.store(piece);
        }
      }
    }
    // The tensor cores are still busy, which hides the search for the next tile.
    out.move_to(work.tile());
    bool const is_part = work.is_part();
    work.advance();
    deferred = knobs.defer_store && has_rows && !work.done() && work.steps() >= pieces;

    wgmma_wait<0>();
    pin(sums);
    release(previous);
    if (!has_rows) continue;
    if constexpr (Schedule::splits) {
      if (is_part && !join_parts<Tiling>(p, sums, warp)) break;
    }
#pragma unroll
    for (int piece = 0; piece < pieces; ++piece) {
      out.round(sums, piece);
      if (!deferred) out.store(piece);
    }
  }
  tma_store_wait<0>();
}

template <class Tiling, class Schedule>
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
  if (p.chosen.prefetch && warp < Tiling::consumer_warps) Schedule::prefetch(p);
  Schedule const work(p);
  if (cluster_blocks > 1) {
    cluster_wait();
  } else {
    __syncthreads();
  }

  if (warp >= Tiling::consumer_warps) {
    if constexpr (Tiling::moves_registers) shrink_registers<40>();
    if (warp == Tiling::consumer_warps) produce(p, shared, work);
  } else {
    if constexpr (Tiling::moves_registers) grow_registers<232>();
    if (warp == 0 && elect_one()) prefetch_map(p.c_map);
    consume(p, shared, work, warp);
  }
}

}  // namespace matmul_kernel
