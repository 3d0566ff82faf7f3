#pragma once

// From a consumer's accumulators to C.

#include <cuda/atomic>
#include <tourney/family.cuh>

#include "kernels/hopper/fragments.cuh"
#include "kernels/matmul/tiling.cuh"

TOURNEY_EMBED_SOURCE(matmul_output_source);

namespace matmul_kernel {

/// A warp's share of a finished tile, rounded. It leaves in pieces, through the warp's own staging
/// slots, so no warp waits for another.
template <class Tiling>
class output {
  static constexpr bool swap = Tiling::knobs.swap;
  static constexpr int span = piece_width(Tiling::knobs);
  static constexpr int slab_pieces = width(Tiling::knobs) / span;
  static constexpr int squares = span / 16;
  // A piece, as it lies in C.
  static constexpr int rows = swap ? span : warp_rows;
  static constexpr int cols = swap ? warp_rows : span;

 public:
  static constexpr int pieces = Tiling::slabs * slab_pieces;

  __device__ __forceinline__ output(problem const& p, storage<Tiling>& shared, int warp)
      : p_(p),
        slots_(shared.staging + warp * 2 * slot_bytes),
        first_row_(warp / 4 * Tiling::slabs * slab_rows + warp % 4 * warp_rows) {}

  __device__ __forceinline__ void move_to(place tile) { tile_ = tile; }

  __device__ __forceinline__ void round(typename Tiling::sums const& sums, int piece) {
#pragma unroll
    for (int i = 0; i < squares; ++i) {
      pack_columns<typename Tiling::element>(words_[piece][i], sums[piece / slab_pieces],
                                             piece % slab_pieces * squares + i);
    }
  }

  __device__ __forceinline__ void store(int piece) {
    int const lane = lane_index();
    unsigned char* const slot = slots_ + slot_offset_;
    slot_offset_ ^= slot_bytes;
    tma_store_wait<1>();
    __syncwarp();
#pragma unroll
    for (int i = 0; i < squares; ++i) {
      int const row = swap ? 16 * i + lane / 16 * 8 + lane % 8 : lane % 16;
      int const byte = swap ? lane / 8 % 2 * 16 : 32 * i + lane / 16 * 16;
      store_matrices<swap>(slot + swizzled<2 * cols>(row, byte), words_[piece][i]);
    }
    fence_async_shared();
    __syncwarp();
    int const down = first_row_ + piece / slab_pieces * slab_rows;
    int const across = piece % slab_pieces * span;
    int const top = tile_.top + (swap ? across : down);
    int const left = tile_.left + (swap ? down : across);
    // TMA clips only at the edges of C, and needs its rows to be whole multiples of 16 bytes.
    bool const by_tma = !Tiling::b_by_rows ||
                        (p_.n % 8 == 0 && (top + rows <= tile_.bottom || tile_.bottom == p_.m));
    if (!by_tma) {
      if (p_.n % 8 == 0) {
        copy<uint4>(slot, top, left);
      } else {
        copy<std::uint16_t>(slot, top, left);
      }
    }
    if (elect_one()) {
      if (by_tma) tma_store(slot, p_.c_map, {left, top});
      tma_store_commit();
    }
  }

 private:
  template <class Unit>
  __device__ __forceinline__ void copy(unsigned char const* slot, int top, int left) const {
    constexpr unsigned row_units = 2 * cols / sizeof(Unit);
    int const units = min(rows, tile_.bottom - top) * int{row_units};
#pragma unroll 1
    for (int first = 0; first < units; first += warp_threads) {
      unsigned const at = first + lane_index();
      int const row = at / row_units;
      int const col = at % row_units * (sizeof(Unit) / 2);
      if (int(at) >= units || left + col >= p_.n) continue;
      *reinterpret_cast<Unit*>(p_.c + std::size_t(top + row) * p_.n + (left + col)) =
          *reinterpret_cast<Unit const*>(slot + swizzled<2 * cols>(row, 2 * col));
    }
  }

  problem const& p_;
  unsigned char* slots_;
  int first_row_;
  int slot_offset_ = 0;
  place tile_{};
  std::uint32_t words_[pieces][squares][4];
};

/// Each warp leaves its sums of a part in L2. The last of a tile's to arrive adds them all, in a
/// fixed order, and gets true. Nobody waits, so the parts need not run at the same time.
template <class Tiling>
__device__ __forceinline__ bool join_parts(problem const& p, typename Tiling::sums& sums,
                                           int warp) {
  constexpr int slab_quads = width(Tiling::knobs) / 8;
  constexpr int quads = Tiling::slabs * slab_quads;
  int const cluster_warps = gridDim.x * gridDim.y * Tiling::consumer_warps;
  int const own = (blockIdx.y * gridDim.x + blockIdx.x) * Tiling::consumer_warps + warp;
  auto const partial = [&](int cluster) {
    return p.partials + (cluster * cluster_warps + own) * quads * warp_threads + lane_index();
  };
  auto const four = [&](int quad) { return &sums[quad / slab_quads][quad % slab_quads * 4]; };

  float4* const ours = partial(blockIdx.z);
#pragma unroll
  for (int quad = 0; quad < quads; ++quad) {
    float const* const x = four(quad);
    __stcg(ours + quad * warp_threads, float4{x[0], x[1], x[2], x[3]});
  }
  __syncwarp();
  int const patch = blockIdx.z / p.splits;
  bool is_last = false;
  if (lane_index() == 0) {
    cuda::atomic_ref<unsigned, cuda::thread_scope_device> arrived(
        p.arrivals[patch * cluster_warps + own]);
    is_last = arrived.fetch_add(1, cuda::memory_order_acq_rel) + 1 == p.splits;
    if (is_last) arrived.store(0, cuda::memory_order_relaxed);
  }
  __syncwarp();
  if (!__any_sync(~0U, is_last)) return false;

#pragma unroll
  for (int quad = 0; quad < quads; ++quad) {
    float* const x = four(quad);
    x[0] = x[1] = x[2] = x[3] = 0;
  }
#pragma unroll 1
  for (int part = 0; part < p.splits; ++part) {
    float4 const* const theirs = partial(patch * p.splits + part);
#pragma unroll
    for (int quad = 0; quad < quads; ++quad) {
      float4 const term = __ldcg(theirs + quad * warp_threads);
      float* const x = four(quad);
      x[0] += term.x, x[1] += term.y, x[2] += term.z, x[3] += term.w;
    }
  }
  return true;
}

}  // namespace matmul_kernel
