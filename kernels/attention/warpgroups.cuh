#pragma once

// What the warpgroups that multiply need of each other, and of shared memory.

#include <tourney/family.cuh>

#include "kernels/hopper/descriptor.cuh"
#include "kernels/hopper/warps.cuh"

TOURNEY_EMBED_SOURCE(attention_warpgroups_source);

namespace attention_kernel {

template <class T = char>
__device__ __forceinline__ T* shared_at(int offset) {
  return reinterpret_cast<T*>(&hopper::dynamic_shared<char>() + offset);
}

/// Hides where a warp-uniform value came from, or ptxas would work it out anew for every tile.
__device__ __forceinline__ int settled(int value) { return __shfl_sync(~0U, value, 0); }

template <hopper::layout Layout>
__device__ __forceinline__ auto settled(hopper::descriptor<Layout> matrix) {
  matrix.low = settled(matrix.low);
  return matrix;
}

/// Warpgroups that issue their products in turn fall out of step, so that one has the tensor cores
/// while another has the arithmetic units. Each waits at a named barrier of its own.
struct turns {
  static constexpr int first_barrier = 1;
  static constexpr int threads = 2 * hopper::warpgroup_threads;

  static __device__ __forceinline__ void await(int warpgroup) {
    hopper::named_sync(first_barrier + warpgroup, threads);
  }
  static __device__ __forceinline__ void give(int warpgroup) {
    hopper::named_arrive(first_barrier + warpgroup, threads);
  }
};

}  // namespace attention_kernel
