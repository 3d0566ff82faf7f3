#pragma once

// C = A · B[g] in bf16 for the rows of A from offsets[g] to offsets[g + 1], in one launch. Tiles
// cover the packed rows without regard to groups, so the grid does not depend on the offsets. A
// tile that spans several groups is multiplied once for each, and keeps that group's rows.

#include <tourney/family.cuh>

#include "kernels/hopper/fragments.cuh"
#include "kernels/hopper/prefetch.cuh"
#include "kernels/hopper/tile_pipeline.cuh"

TOURNEY_EMBED_SOURCE(grouped_gemm_source);

namespace grouped_gemm_kernel {

using namespace hopper;
using bf16 = __nv_bfloat16;

struct variant {
  int tile_m = 64;
  int tile_n = 64;
  int tile_k = 64;
  loader load = loader::tma;
};

struct options {
  int stages = 4;
  bool guess_group = false;
  bool prefetch = false;
  bool rows_first = false;
  bool staged_store = true;
};

constexpr int staging_bytes(variant v) {
  return tourney::ceil_div(v.tile_m * (v.tile_n + 8), 512) * 1024;
}
constexpr tile_shape tile_of(variant v) { return {v.tile_m, v.tile_n, v.tile_k}; }
constexpr int shared_bytes(variant v, int stages) {
  return staging_bytes(v) + tile_of(v).shared_bytes(stages);
}

template <variant V>
struct tiling {
  static constexpr int m = V.tile_m, n = V.tile_n, k = V.tile_k;
  using pipeline = tile_pipeline<bf16, m, n, k, V.load>;
};

struct problem {
  options chosen;
  int groups;
  float groups_per_row;
  int const* offsets;
  bf16* c;
  operands in;
};

template <class Tiling>
struct storage {
  bf16 staging[Tiling::m][Tiling::n + 8];      // Padded against bank conflicts.
  alignas(1024) unsigned char pipeline[1024];  // The start of it.
};

struct row_range {
  int begin, end;
};

/// The first group from `from` on, other than `done`, that has rows in `tile`; or −1.
__device__ __forceinline__ int find_group(problem const& p, row_range tile, int from, int done) {
#pragma unroll 1
  for (; from < p.groups; from += warp_threads) {
    int const group = min(from + lane_index(), p.groups - 1);
    int const begin = max(tile.begin, __ldg(p.offsets + group));
    int const end = min(tile.end, __ldg(p.offsets + group + 1));
    unsigned const found = __ballot_sync(~0U, begin < end && group != done);
    if (found != 0) return from + __ffs(found) - 1;
  }
  return -1;
}

/// Each thread asks for one line of A and one of B, whatever the offsets will say.
__device__ __forceinline__ void prefetch_operands(problem const& p) {
  std::size_t const block = blockIdx.y * gridDim.x + blockIdx.x;
  std::size_t const run = threadIdx.x / 8 * (gridDim.x * gridDim.y) + block;
  std::size_t const at = (run * 8 + threadIdx.x % 8) * (line_bytes / sizeof(bf16));
  if (at < std::size_t(p.groups) * p.in.k * p.in.n) prefetch_line(p.in.b + at);
  if (at < std::size_t(p.in.m) * p.in.k) prefetch_line(p.in.a + at);
}

/// Stores a warp's 16 rows, those within `keep`, four bytes at a time.
template <class Tiling>
__device__ __forceinline__ void store_direct(problem const& p, float const (&sums)[Tiling::n / 2],
                                             int top, int left, row_range keep) {
#pragma unroll
  for (int half = 0; half < 2; ++half) {
    int const row = top + 8 * half + lane_index() / 4;
    if (row < keep.begin || row >= keep.end) continue;
    bf16* const to = p.c + std::size_t(row) * p.in.n + left + lane_index() % 4 * 2;
#pragma unroll
    for (int col = 0; col < Tiling::n; col += 8) {
      float const* const pair = &sums[col / 2 + 2 * half];
      if (left + col < p.in.n)
        *reinterpret_cast<std::uint32_t*>(to + col) = pack<bf16>(pair[0], pair[1]);
    }
  }
}

/// The same, rearranged in shared memory to go 16 bytes at a time.
template <class Tiling>
__device__ __forceinline__ void store_staged(problem const& p, float const (&sums)[Tiling::n / 2],
                                             int top, int left, row_range keep,
                                             bf16 (*staging)[Tiling::n + 8]) {
  constexpr int row_lanes = Tiling::n / 8;
  int const lane = lane_index();
#pragma unroll
  for (int step = 0; step < Tiling::n / 16; ++step) {
    std::uint32_t words[4];
    pack_columns<bf16>(words, sums, step);
    store_matrices(&staging[lane % 16][16 * step + lane / 16 * 8], words);
  }
  __syncwarp();
  int const col = lane % row_lanes * 8;
#pragma unroll
  for (int down = 0; down < 16; down += warp_threads / row_lanes) {
    int const row = down + lane / row_lanes;
    uint4 const piece = *reinterpret_cast<uint4 const*>(&staging[row][col]);
    if (top + row >= keep.begin && top + row < keep.end && left + col < p.in.n) {
      *reinterpret_cast<uint4*>(p.c + std::size_t(top + row) * p.in.n + left + col) = piece;
    }
  }
}

template <class Tiling>
__global__ void __launch_bounds__(warpgroup_threads) multiply(__grid_constant__ problem const p) {
  auto& shared = dynamic_shared<storage<Tiling>>();
  typename Tiling::pipeline pipeline(p.in, shared.pipeline, p.chosen.stages);
  if (p.chosen.prefetch) prefetch_operands(p);
  int const top = (p.chosen.rows_first ? blockIdx.x : blockIdx.y) * Tiling::m;
  int const left = (p.chosen.rows_first ? blockIdx.y : blockIdx.x) * Tiling::n;
  row_range const tile{top, min(top + Tiling::m, p.in.m)};
  int const warp_row = threadIdx.x / warp_threads * 16;

  // The guess is the group that the tile would be in if all were of one size. Its product starts
  // without waiting for the offsets, and is wasted if the guess is wrong.
  int guess = -1;
  if (p.chosen.guess_group) {
    guess = min(static_cast<int>((top + Tiling::m / 2) * p.groups_per_row), p.groups - 1);
  }
  int group = guess >= 0 ? guess : find_group(p, tile, 0, guess);
  while (group >= 0) {
    row_range keep{__ldg(p.offsets + group), __ldg(p.offsets + group + 1)};
    float sums[Tiling::n / 2];
    __syncthreads();
    pipeline.multiply(sums, {top, left, group, 0, p.in.k});
    asm volatile("" : "+r"(keep.begin), "+r"(keep.end));  // Their first use must come this late.
    keep = {max(keep.begin, tile.begin), min(keep.end, tile.end)};
    if (warp_row < Tiling::m) {
      if (p.chosen.staged_store) {
        store_staged<Tiling>(p, sums, top + warp_row, left, keep, shared.staging + warp_row);
      } else {
        store_direct<Tiling>(p, sums, top + warp_row, left, keep);
      }
    }
    if (__all_sync(~0U, keep.begin == tile.begin && keep.end == tile.end)) break;
    group = find_group(p, tile, group == guess ? 0 : group + 1, guess);
  }
}

}  // namespace grouped_gemm_kernel
