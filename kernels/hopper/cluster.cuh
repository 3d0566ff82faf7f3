#pragma once

#include "kernels/hopper/mbarrier.cuh"

namespace hopper {

__device__ __forceinline__ int cluster_rank() {
  int rank;
  asm(HOPPER_PTX("mov.u32 %0, %%cluster_ctarank;") : "=r"(rank));
  return rank;
}

/// The two halves of a barrier over all the cluster's threads that have not exited. A block's
/// shared memory may be touched by others only between its start and its exit.
__device__ __forceinline__ void cluster_arrive() {
  asm volatile(HOPPER_PTX("barrier.cluster.arrive.release;")::: "memory");
}

/// Publishes no writes but those of `fence_barrier_init`, and so waits for none.
__device__ __forceinline__ void cluster_arrive_relaxed() {
  asm volatile(HOPPER_PTX("barrier.cluster.arrive.relaxed;")::: "memory");
}

__device__ __forceinline__ void cluster_wait() {
  asm volatile(HOPPER_PTX("barrier.cluster.wait.acquire;")::: "memory");
}

/// The address of `local`'s counterpart in the shared memory of block `rank`.
__device__ __forceinline__ std::uint32_t remote_address(void const* local, int rank) {
  std::uint32_t remote;
  asm(HOPPER_PTX("mapa.shared::cluster.u32 %0, %1, %2;")
      : "=r"(remote)
      : "r"(shared_address(local)), "r"(rank));
  return remote;
}

/// Stores `value` to `local`'s counterpart in block `rank`, and counts its 16 bytes on that
/// block's `arrived`.
__device__ __forceinline__ void send(float4* local, float4 value, mbarrier& arrived, int rank) {
  asm volatile(HOPPER_PTX("st.async.weak.shared::cluster.mbarrier::complete_tx::bytes.v4.f32"
                          " [%0], {%1, %2, %3, %4}, [%5];")::"r"(remote_address(local, rank)),
               "f"(value.x), "f"(value.y), "f"(value.z), "f"(value.w),
               "r"(remote_address(&arrived, rank))
               : "memory");
}

}  // namespace hopper
