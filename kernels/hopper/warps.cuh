#pragma once

#include "kernels/hopper/ptx.cuh"

namespace hopper {

inline constexpr int warp_threads = 32;
inline constexpr int warpgroup_threads = 128;

__device__ __forceinline__ int lane_index() { return threadIdx.x % warp_threads; }

/// The shuffle shows the compiler that the result is uniform, so that what is derived from it,
/// such as matrix descriptors, can live in uniform registers.
__device__ __forceinline__ int warp_index() {
  return __shfl_sync(~0U, threadIdx.x / warp_threads, 0);
}

__device__ __forceinline__ int warpgroup_index() {
  return __shfl_sync(~0U, threadIdx.x / warpgroup_threads, 0);
}

/// True in one lane of a converged warp, the same lane every time.
__device__ __forceinline__ bool elect_one() {
  std::uint32_t elected;
  asm volatile(HOPPER_PTX("{ .reg .pred p; elect.sync _|p, 0xffffffff; selp.u32 %0, 1, 0, p; }")
               : "=r"(elected));
  return elected != 0;
}

/// Named barriers, for some of a block's warps. Ids run from 1 to 15; __syncthreads has 0.
/// `threads` counts those that sync and those that only arrive.
__device__ __forceinline__ void named_sync(int id, int threads) {
  asm volatile("bar.sync %0, %1;" ::"r"(id), "r"(threads) : "memory");
}

__device__ __forceinline__ void named_arrive(int id, int threads) {
  asm volatile("bar.arrive %0, %1;" ::"r"(id), "r"(threads) : "memory");
}

/// Moves registers between warpgroups. `Count` is per thread, a multiple of 8 from 24 to 256. The
/// kernel needs `__launch_bounds__(threads, blocks)`, and one branch for each role.
template <int Count>
__device__ __forceinline__ void shrink_registers() {
  asm volatile(HOPPER_PTX("setmaxnreg.dec.sync.aligned.u32 %0;")::"n"(Count));
}

template <int Count>
__device__ __forceinline__ void grow_registers() {
  asm volatile(HOPPER_PTX("setmaxnreg.inc.sync.aligned.u32 %0;")::"n"(Count));
}

}  // namespace hopper
