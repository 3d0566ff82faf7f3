#pragma once

#include "kernels/hopper/ptx.cuh"

namespace hopper {

inline constexpr int line_bytes = 128;

/// Starts bringing a line from DRAM into L2. Unlike TMA, it needs no barrier and no tensor map.
__device__ __forceinline__ void prefetch_line(void const* address) {
  asm volatile("prefetch.global.L2 [%0];" ::"l"(address));
}

}  // namespace hopper
