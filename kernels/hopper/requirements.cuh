#pragma once

// What a Hopper family's `prepare` makes sure of before it plans a launch.

#include <string>
#include <tourney/family.cuh>

#include "kernels/hopper/ptx.cuh"

namespace hopper {
namespace detail {

/// Never launched. Its bound tells the host which target the driver took its neighbours from.
template <class Neighbour>
__global__ void __launch_bounds__(HOPPER_TARGET ? 64 : 32) target_marker() {}

}  // namespace detail

/// Throws unless this GPU runs code that was built for sm_90a: any other would trap. The build
/// cannot refuse it, since `-arch=sm_90a` itself also compiles for plain sm_90. `Tiling` is the
/// kernel's own argument, so that the linker takes the marker and the kernel from one source.
template <class Tiling>
void require_sm_90a() {
  cudaFuncAttributes marker{};
  tourney::check_cuda(cudaFuncGetAttributes(&marker, detail::target_marker<Tiling>),
                      "finding a Hopper kernel, which needs an H100 or H200 and -arch=sm_90a");
  if (marker.maxThreadsPerBlock != 64) {
    throw tourney::error("this kernel needs sm_90a, but the GPU would run its code for sm_" +
                         std::to_string(marker.binaryVersion) +
                         "; build with -arch=sm_90a, or with CUDA_ARCHITECTURES 90a");
  }
}

/// TMA's coordinates are 32 bits wide, and tiles overhang the end of a tensor.
inline void require_addressable(char const* dimension, int extent) {
  if (extent <= 1 << 30) return;
  throw tourney::error(std::string(dimension) + " is " + std::to_string(extent) +
                       ", and this kernel takes at most 2^30; divide the problem");
}

}  // namespace hopper
