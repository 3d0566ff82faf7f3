#pragma once

// The persistent product's schedule for groups of rows whose offsets are on the device. Tiles start
// at their group's first row, and patches are numbered group by group.

#include <tourney/family.cuh>

#include "kernels/matmul/schedule.cuh"

TOURNEY_EMBED_SOURCE(grouped_schedule_source);

namespace matmul_kernel {

/// A warp looks at a window of groups, one in each lane, so it needs no table in shared memory,
/// which the stages fill.
template <class Tiling>
class grouped_schedule {
 public:
  static constexpr bool needs_whole_warp = true;
  static constexpr bool splits = false;

  __device__ __forceinline__ explicit grouped_schedule(problem const& p)
      : p_(p), patch_(blockIdx.z) {
    open_window(0);
    find();
  }

  [[nodiscard]] __device__ __forceinline__ bool done() const { return group_ >= p_.groups; }
  [[nodiscard]] __device__ __forceinline__ place tile() const { return tile_; }
  [[nodiscard]] __device__ __forceinline__ int first_row_of_b() const { return group_ * p_.n; }
  [[nodiscard]] __device__ __forceinline__ bool is_part() const { return false; }
  [[nodiscard]] __device__ __forceinline__ int first_step() const { return 0; }
  [[nodiscard]] __device__ __forceinline__ int steps() const { return p_.steps; }

  [[nodiscard]] __device__ __forceinline__ int all_steps() const {
    int rows = 0;
#pragma unroll 4
    for (int first = 0; first < p_.groups; first += warp_threads) {
      rows += patch_rows(offset(first + lane_index()), offset(first + lane_index() + 1));
    }
    int const patches = __reduce_add_sync(~0U, rows) * p_.patch_cols;
    return (patches + gridDim.z - 1 - blockIdx.z) / gridDim.z * p_.steps;
  }

  __device__ __forceinline__ void advance() {
    patch_ += gridDim.z;
    find();
  }

  static __device__ __forceinline__ void prefetch(problem const& /*unused*/) {}

 private:
  /// Offsets outside the rows of C cannot lead a store there.
  __device__ __forceinline__ int offset(int group) const {
    return min(max(__ldg(p_.offsets + min(group, p_.groups)), 0), p_.m);
  }

  static __device__ __forceinline__ int patch_rows(int top, int bottom) {
    unsigned const tiles = unsigned(max(bottom - top, 0) + Tiling::m - 1) / Tiling::m;
    return over_blocks(tiles + gridDim.x - 1, gridDim.x);
  }

  __device__ __forceinline__ void open_window(int patches_before) {
    int const group = group_ + lane_index();
    end_ = patch_rows(offset(group), offset(group + 1)) * p_.patch_cols;
#pragma unroll
    for (int distance = 1; distance < warp_threads; distance *= 2) {
      int const earlier = __shfl_up_sync(~0U, end_, distance);
      if (lane_index() >= distance) end_ += earlier;
    }
    end_ += patches_before;
  }

  __device__ __forceinline__ void find() {
    group_ &= -warp_threads;
    unsigned beyond = 0;
    while ((beyond = __ballot_sync(~0U, end_ > patch_)) == 0) {
      group_ += warp_threads;
      if (done()) return;
      open_window(__shfl_sync(~0U, end_, warp_threads - 1));
    }
    int const lane = __ffs(beyond) - 1;
    group_ += lane;
    // The shuffles show the compiler that a tile is the same for the whole warp.
    int const top = __shfl_sync(~0U, offset(group_), 0);
    int const bottom = __shfl_sync(~0U, offset(group_ + 1), 0);
    int const rows = patch_rows(top, bottom);
    int const first = __shfl_sync(~0U, end_, lane) - rows * p_.patch_cols;
    tile_ = locate<Tiling>(p_, patch_ - first, rows, top, bottom);
  }

  problem const& p_;
  int patch_;
  int group_ = 0;
  int end_;  ///< The patches of all groups up to this lane's.
  place tile_{};
};

}  // namespace matmul_kernel
