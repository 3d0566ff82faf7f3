#pragma once

// Bulk copies of contiguous bytes. They need no tensor map, and so wait for none to be fetched.
// One thread issues each. Addresses and sizes are multiples of 16 bytes.

#include "kernels/hopper/mbarrier.cuh"

namespace hopper {

__device__ __forceinline__ void bulk_load(void* to, void const* from, int bytes,
                                          mbarrier& arrived) {
  asm volatile(HOPPER_PTX("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes"
                          " [%0], [%1], %2, [%3];")::"r"(shared_address(to)),
               "l"(from), "r"(bytes), "r"(arrived.address())
               : "memory");
}

/// Asks L2 for part `part` of `parts` of the bytes, so that the blocks that read a range can split
/// the fetching of it.
__device__ __forceinline__ void prefetch_part(void const* from, int bytes, int part, int parts) {
  constexpr int line_bytes = 128;
  int const each = ((bytes - 1) / line_bytes / parts + 1) * line_bytes;
  long long const start = 1LL * part * each;
  if (start >= bytes) return;
  int const size = min(each, bytes - static_cast<int>(start));
  asm volatile(HOPPER_PTX("cp.async.bulk.prefetch.L2.global [%0], %1;")::"l"(
                   static_cast<char const*>(from) + start),
               "r"(size)
               : "memory");
}

}  // namespace hopper
