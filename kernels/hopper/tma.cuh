#pragma once

// Copies by the tensor memory accelerator. One thread issues each. Coordinates count elements, the
// contiguous axis first, and a box in shared memory is aligned to 128 bytes or eight swizzled rows.

#include <cuda.h>

#include "kernels/hopper/mbarrier.cuh"

namespace hopper {

/// How soon L2 may drop the lines that a copy touches.
enum class eviction { normal, first, last };

struct cache_policy {
  std::uint64_t bits;
};

__device__ __forceinline__ cache_policy make_policy(eviction priority) {
  cache_policy policy;
  if (priority == eviction::first) {
    asm("createpolicy.fractional.L2::evict_first.b64 %0;" : "=l"(policy.bits));
  } else if (priority == eviction::last) {
    asm("createpolicy.fractional.L2::evict_last.b64 %0;" : "=l"(policy.bits));
  } else {
    asm("createpolicy.fractional.L2::evict_normal.b64 %0;" : "=l"(policy.bits));
  }
  return policy;
}

__device__ __forceinline__ void prefetch_map(CUtensorMap const& map) {
  asm volatile(HOPPER_PTX("prefetch.tensormap [%0];")::"l"(&map) : "memory");
}

// Expands COPY(dimensions, coordinates) for the rank at hand. Coordinates are operands 0 to 4.
#define HOPPER_FOR_RANK(COPY)                              \
  static_assert(Rank >= 2 && Rank <= 5);                   \
  if constexpr (Rank == 2) COPY("2d", "{%0, %1}");         \
  if constexpr (Rank == 3) COPY("3d", "{%0, %1, %2}");     \
  if constexpr (Rank == 4) COPY("4d", "{%0, %1, %2, %3}"); \
  if constexpr (Rank == 5) COPY("5d", "{%0, %1, %2, %3, %4}")
#define HOPPER_COORDINATES \
  "r"(at[0]), "r"(at[1]), "r"(at[2 % Rank]), "r"(at[3 % Rank]), "r"(at[4 % Rank])

/// Loads the box at `at`. The whole box counts on `arrived`, even where it overhangs the tensor.
template <int Rank>
__device__ __forceinline__ void tma_load(void* to, CUtensorMap const& map, int const (&at)[Rank],
                                         mbarrier& arrived,
                                         cache_policy policy = make_policy(eviction::normal)) {
#define HOPPER_COPY(dimensions, coordinates)                                                \
  asm volatile(HOPPER_PTX("cp.async.bulk.tensor." dimensions ".shared::cluster.global"      \
                          ".mbarrier::complete_tx::bytes.L2::cache_hint"                    \
                          " [%5], [%6, " coordinates "], [%7], %8;")::HOPPER_COORDINATES,   \
               "r"(shared_address(to)), "l"(&map), "r"(arrived.address()), "l"(policy.bits) \
               : "memory")
  HOPPER_FOR_RANK(HOPPER_COPY);
#undef HOPPER_COPY
}

/// Loads the box into every block of the cluster whose rank has its bit set in `blocks`, at the
/// same place in each, and counts it on each one's `arrived`.
template <int Rank>
__device__ __forceinline__ void tma_multicast(void* to, CUtensorMap const& map,
                                              int const (&at)[Rank], mbarrier& arrived,
                                              std::uint16_t blocks,
                                              cache_policy policy = make_policy(eviction::normal)) {
#define HOPPER_COPY(dimensions, coordinates)                                                  \
  asm volatile(HOPPER_PTX("cp.async.bulk.tensor." dimensions ".shared::cluster.global"        \
                          ".mbarrier::complete_tx::bytes.multicast::cluster.L2::cache_hint"   \
                          " [%5], [%6, " coordinates "], [%7], %8, %9;")::HOPPER_COORDINATES, \
               "r"(shared_address(to)), "l"(&map), "r"(arrived.address()), "h"(blocks),       \
               "l"(policy.bits)                                                               \
               : "memory")
  HOPPER_FOR_RANK(HOPPER_COPY);
#undef HOPPER_COPY
}

/// Stores a box. Its writers call `fence_async_shared` and synchronize with this thread first.
template <int Rank>
__device__ __forceinline__ void tma_store(void const* from, CUtensorMap const& map,
                                          int const (&at)[Rank],
                                          cache_policy policy = make_policy(eviction::normal)) {
#define HOPPER_COPY(dimensions, coordinates)                                                       \
  asm volatile(HOPPER_PTX("cp.async.bulk.tensor." dimensions ".global.shared::cta.bulk_group"      \
                          ".L2::cache_hint [%5, " coordinates "], [%6], %7;")::HOPPER_COORDINATES, \
               "l"(&map), "r"(shared_address(from)), "l"(policy.bits)                              \
               : "memory")
  HOPPER_FOR_RANK(HOPPER_COPY);
#undef HOPPER_COPY
}

#undef HOPPER_COORDINATES
#undef HOPPER_FOR_RANK

/// Closes a group of this thread's stores.
__device__ __forceinline__ void tma_store_commit() {
  asm volatile(HOPPER_PTX("cp.async.bulk.commit_group;")::: "memory");
}

/// Waits until at most `Pending` of this thread's groups still read shared memory. Needed before
/// their source is reused, and before the block exits.
template <int Pending>
__device__ __forceinline__ void tma_store_wait() {
  asm volatile(HOPPER_PTX("cp.async.bulk.wait_group.read %0;")::"n"(Pending) : "memory");
}

}  // namespace hopper
