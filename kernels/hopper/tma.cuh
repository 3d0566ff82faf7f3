#pragma once

// Copies by the tensor memory accelerator. One thread issues each. Coordinates count elements, the
// contiguous axis first, and a box in shared memory is aligned to 128 bytes or eight swizzled rows.

#include <cuda.h>

#include "kernels/hopper/mbarrier.cuh"

namespace hopper {

/// How soon L2 may drop the lines that a copy touches.
enum class eviction { normal, first, last };

/// The default is no hint at all.
struct cache_policy {
  std::uint64_t bits = 0;
};

__device__ __forceinline__ cache_policy make_policy(eviction priority) {
  cache_policy policy;
  if (priority == eviction::first) {
    asm("createpolicy.fractional.L2::evict_first.b64 %0;" : "=l"(policy.bits));
  } else if (priority == eviction::last) {
    asm("createpolicy.fractional.L2::evict_last.b64 %0;" : "=l"(policy.bits));
  }
  return policy;
}

__device__ __forceinline__ void prefetch_map(CUtensorMap const& map) {
  asm volatile(HOPPER_PTX("prefetch.tensormap [%0];")::"l"(&map) : "memory");
}

// Expands COPY(dimensions, coordinates, hint, policy operand) for the rank and the policy at hand.
// The coordinates and the policy are operands 0 to 5.
#define HOPPER_FOR_RANK(COPY, ...)                                      \
  if constexpr (Rank == 2) COPY("2d", "{%0, %1}", __VA_ARGS__);         \
  if constexpr (Rank == 3) COPY("3d", "{%0, %1, %2}", __VA_ARGS__);     \
  if constexpr (Rank == 4) COPY("4d", "{%0, %1, %2, %3}", __VA_ARGS__); \
  if constexpr (Rank == 5) COPY("5d", "{%0, %1, %2, %3, %4}", __VA_ARGS__)
#define HOPPER_ISSUE(COPY)                            \
  static_assert(Rank >= 2 && Rank <= 5);              \
  if (policy.bits == 0) {                             \
    HOPPER_FOR_RANK(COPY, "", "");                    \
  } else {                                            \
    HOPPER_FOR_RANK(COPY, ".L2::cache_hint", ", %5"); \
  }
#define HOPPER_OPERANDS \
  "r"(at[0]), "r"(at[1]), "r"(at[2 % Rank]), "r"(at[3 % Rank]), "r"(at[4 % Rank]), "l"(policy.bits)

/// Loads the box at `at`. The whole box counts on `arrived`, even where it overhangs the tensor.
template <int Rank>
__device__ __forceinline__ void tma_load(void* to, CUtensorMap const& map, int const (&at)[Rank],
                                         mbarrier& arrived, cache_policy policy = {}) {
#define HOPPER_COPY(dimensions, coordinates, hint, operand)                               \
  asm volatile(HOPPER_PTX("cp.async.bulk.tensor." dimensions ".shared::cluster.global"    \
                          ".mbarrier::complete_tx::bytes" hint " [%6], [%7, " coordinates \
                          "], [%8]" operand ";")::HOPPER_OPERANDS,                        \
               "r"(shared_address(to)), "l"(&map), "r"(arrived.address())                 \
               : "memory")
  HOPPER_ISSUE(HOPPER_COPY)
#undef HOPPER_COPY
}

/// Loads the box into every block of the cluster whose rank has its bit set in `blocks`, at the
/// same place in each, and counts it on each one's `arrived`.
template <int Rank>
__device__ __forceinline__ void tma_multicast(void* to, CUtensorMap const& map,
                                              int const (&at)[Rank], mbarrier& arrived,
                                              std::uint16_t blocks, cache_policy policy = {}) {
#define HOPPER_COPY(dimensions, coordinates, hint, operand)                                       \
  asm volatile(HOPPER_PTX("cp.async.bulk.tensor." dimensions ".shared::cluster.global"            \
                          ".mbarrier::complete_tx::bytes.multicast::cluster" hint                 \
                          " [%6], [%7, " coordinates "], [%8], %9" operand ";")::HOPPER_OPERANDS, \
               "r"(shared_address(to)), "l"(&map), "r"(arrived.address()), "h"(blocks)            \
               : "memory")
  HOPPER_ISSUE(HOPPER_COPY)
#undef HOPPER_COPY
}

/// Stores a box. Its writers call `fence_async_shared` and synchronize with this thread first.
template <int Rank>
__device__ __forceinline__ void tma_store(void const* from, CUtensorMap const& map,
                                          int const (&at)[Rank], cache_policy policy = {}) {
#define HOPPER_COPY(dimensions, coordinates, hint, operand)                                        \
  asm volatile(HOPPER_PTX("cp.async.bulk.tensor." dimensions ".global.shared::cta.bulk_group" hint \
                          " [%6, " coordinates "], [%7]" operand ";")::HOPPER_OPERANDS,            \
               "l"(&map), "r"(shared_address(from))                                                \
               : "memory")
  HOPPER_ISSUE(HOPPER_COPY)
#undef HOPPER_COPY
}

#undef HOPPER_OPERANDS
#undef HOPPER_ISSUE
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
