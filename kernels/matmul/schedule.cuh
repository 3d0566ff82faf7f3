#pragma once

// Which tiles a block computes. The producer and each consumer walk a schedule of their own.

#include <tourney/family.cuh>

#include "kernels/hopper/prefetch.cuh"
#include "kernels/matmul/tiling.cuh"

TOURNEY_EMBED_SOURCE(matmul_schedule_source);

namespace matmul_kernel {

/// Patches are numbered down the columns of a band of rows, so that those in flight together share
/// their operands in L2. Every other band runs backwards, to start on the columns just read.
template <class Tiling>
__device__ __forceinline__ place locate(problem const& p, unsigned patch, int patch_rows, int top,
                                        int bottom) {
  unsigned const band_patches = p.chosen.band * p.patch_cols;
  unsigned const band = patch / band_patches;
  unsigned const within = patch % band_patches;
  int const first_row = band * p.chosen.band;
  unsigned const height = min(p.chosen.band, patch_rows - first_row);
  int const row = first_row + within % height;
  int const col = band % 2 == 0 ? within / height : p.patch_cols - 1 - within / height;
  return {top + static_cast<int>(row * gridDim.x + blockIdx.x) * Tiling::m,
          static_cast<int>(col * gridDim.y + blockIdx.y) * Tiling::n, bottom};
}

/// The schedule of one product. Patches that would leave most of the last wave idle can be split
/// along k, so a block has at most one part, and that is its last job.
template <class Tiling>
class dense_schedule {
 public:
  static constexpr bool needs_whole_warp = false;
  static constexpr bool splits = Tiling::b_by_rows;

  __device__ __forceinline__ explicit dense_schedule(problem const& p) : p_(p), job_(blockIdx.z) {
    find();
  }

  [[nodiscard]] __device__ __forceinline__ bool done() const { return job_ >= jobs(); }
  [[nodiscard]] __device__ __forceinline__ place tile() const { return tile_; }
  [[nodiscard]] __device__ __forceinline__ int first_row_of_b() const { return 0; }
  [[nodiscard]] __device__ __forceinline__ bool is_part() const {
    return splits && job_ >= p_.whole_jobs;
  }
  [[nodiscard]] __device__ __forceinline__ int first_step() const {
    return is_part() ? start_of_part(0) : 0;
  }
  [[nodiscard]] __device__ __forceinline__ int steps() const {
    return is_part() ? steps_of_part() : p_.steps;
  }

  /// Of all the block's jobs.
  [[nodiscard]] __device__ __forceinline__ int all_steps() const {
    int const own = tourney::ceil_div(jobs() - blockIdx.z, gridDim.z);
    bool const has_part = splits && blockIdx.z + (own - 1) * gridDim.z >= p_.whole_jobs;
    return has_part ? (own - 1) * p_.steps + steps_of_part() : own * p_.steps;
  }

  __device__ __forceinline__ void advance() {
    job_ += gridDim.z;
    if (!done()) find();
  }

  /// While barriers and tensor maps get ready, each consumer thread asks for one line of A or B.
  /// The grid covers as much of the start of k as it can.
  static __device__ __forceinline__ void prefetch(problem const& p) {
    unsigned const block = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
    unsigned const blocks = gridDim.x * gridDim.y * gridDim.z;
    unsigned const line =
        (threadIdx.x / warp_threads * blocks + block) * warp_threads + lane_index();
    unsigned const row_lines = tourney::ceil_div(p.n, panel);
    unsigned const panel_lines = p.m + (Tiling::b_by_rows ? p.n : panel * row_lines);
    int const depth = line / panel_lines * panel;
    int const within = line % panel_lines;
    if (within < p.m) {
      if (depth < p.k) prefetch_line(p.a + std::size_t(within) * p.k + depth);
    } else if constexpr (Tiling::b_by_rows) {
      if (depth < p.k) prefetch_line(p.b + std::size_t(within - p.m) * p.k + depth);
    } else if (int const row = depth + (within - p.m) / row_lines; row < p.k) {
      prefetch_line(p.b + std::size_t(row) * p.n + (within - p.m) % row_lines * panel);
    }
  }

 private:
  __device__ __forceinline__ int jobs() const {
    return splits ? p_.jobs : p_.patch_rows * p_.patch_cols;
  }

  // Whole jobs fill whole waves, so a cluster's number is also that of its part.
  __device__ __forceinline__ int start_of_part(int ahead) const {
    return (blockIdx.z % p_.splits + ahead) * p_.steps / p_.splits;
  }
  __device__ __forceinline__ int steps_of_part() const {
    return start_of_part(1) - start_of_part(0);
  }

  __device__ __forceinline__ void find() {
    int const patch = is_part() ? p_.whole_jobs + blockIdx.z / p_.splits : job_;
    tile_ = locate<Tiling>(p_, patch, p_.patch_rows, 0, p_.m);
  }

  problem const& p_;
  int job_;
  place tile_;
};

}  // namespace matmul_kernel
