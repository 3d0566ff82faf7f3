#pragma once

#include <cstddef>
#include <tourney/family.cuh>

namespace streaming {

inline constexpr int no_thread_limit = 2048;

/// Launches with at most `resident_threads` on each SM. Fewer loads are then in flight, and DRAM
/// sees them closer to address order. The limit comes from sharing out a small carve-out of shared
/// memory, which leaves L1 nearly whole.
template <class Kernel, class... Arguments>
void launch_limited(Kernel* kernel, tourney::geometry size, int resident_threads,
                    cudaStream_t stream, Arguments const&... arguments) {
  using tourney::check_cuda;
  constexpr int carve_out = 32 * 1024;
  constexpr int reserved_per_block = 1024;
  constexpr int granule = 128;

  if (resident_threads >= no_thread_limit) {
    return tourney::launch_kernel(kernel, size, stream, arguments...);
  }
  int device = 0;
  int capacity = 0;
  cudaFuncAttributes attributes{};
  check_cuda(cudaGetDevice(&device), "finding the device");
  check_cuda(cudaDeviceGetAttribute(&capacity, cudaDevAttrMaxSharedMemoryPerMultiprocessor, device),
             "sizing shared memory");
  check_cuda(cudaFuncGetAttributes(&attributes, kernel), "sizing the kernel");
  int const blocks = resident_threads / int(size.block.x * size.block.y);
  size.shared_bytes =
      carve_out / blocks / granule * granule - reserved_per_block - attributes.sharedSizeBytes;
  size.attribute.id = cudaLaunchAttributePreferredSharedMemoryCarveout;
  size.attribute.val.sharedMemCarveout = carve_out * 100 / capacity;
  tourney::launch_kernel(kernel, size, stream, arguments...);
}

}  // namespace streaming
