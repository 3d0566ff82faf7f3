#pragma once

#include "kernels/hopper/ptx.cuh"

namespace hopper {

/// The most shared memory that one block can have.
inline constexpr int max_shared_bytes = 227 * 1024;

/// The block's dynamic shared memory as a `Storage`, aligned for the widest swizzle.
template <class Storage>
__device__ __forceinline__ Storage& dynamic_shared() {
  extern __shared__ __align__(1024) unsigned char hopper_shared_bytes[];
  return *reinterpret_cast<Storage*>(hopper_shared_bytes);
}

__device__ __forceinline__ std::uint32_t shared_address(void const* pointer) {
  return static_cast<std::uint32_t>(__cvta_generic_to_shared(pointer));
}

/// Where TMA and wgmma keep byte `column` of `row` in a panel of swizzled rows of `RowBytes`
/// (32, 64 or 128). The panel must be aligned to eight rows.
template <int RowBytes>
__host__ __device__ constexpr int swizzled(int row, int column) {
  return row * RowBytes + (column ^ (row * RowBytes >> 3 & (RowBytes - 16)));
}

/// Orders this thread's ordinary shared-memory accesses before those of TMA and wgmma. Every
/// writer calls it before the barrier that hands the data over.
__device__ __forceinline__ void fence_async_shared() {
  asm volatile(HOPPER_PTX("fence.proxy.async.shared::cta;")::: "memory");
}

}  // namespace hopper
