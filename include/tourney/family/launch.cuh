#pragma once

#include <cuda_runtime.h>

#include <algorithm>
#include <cstddef>
#include <limits>
#include <mutex>
#include <string>
#include <utility>

#include "tourney/support/error.hpp"

namespace tourney {

namespace detail {
inline std::mutex attribute_mutex;
/// True while a `declare` runs only to tell its layout. Its pointers then lead nowhere.
inline thread_local bool without_memory = false;
}  // namespace detail

struct cuda_error : error {
  cuda_error(cudaError_t status, std::string const& doing)
      : error(doing + ": " + cudaGetErrorString(status)), code(status) {}
  cudaError_t code;
};

inline void check_cuda(cudaError_t status, char const* doing) {
  if (status != cudaSuccess) throw cuda_error(status, doing);
}

/// The number of streaming multiprocessors of the current device.
inline int multiprocessors() {
  int device = 0;
  int count = 0;
  check_cuda(cudaGetDevice(&device), "finding the device");
  check_cuda(cudaDeviceGetAttribute(&count, cudaDevAttrMultiProcessorCount, device),
             "counting multiprocessors");
  return count;
}

/// Lets `kernel` take this much dynamic shared memory. The limit belongs to the kernel, not to a
/// launch, so it is only ever raised: another thread may be about to need more.
template <class Kernel>
void reserve_shared_memory(Kernel* kernel, std::size_t bytes) {
  auto const is_enough = [&] {
    cudaFuncAttributes now{};
    check_cuda(cudaFuncGetAttributes(&now, kernel), "finding the kernel");
    return static_cast<std::size_t>(now.maxDynamicSharedSizeBytes) >= bytes;
  };
  if (bytes == 0 || is_enough()) return;
  std::scoped_lock const lock(detail::attribute_mutex);
  if (is_enough()) return;
  auto const asked =
      static_cast<int>(std::min<std::size_t>(bytes, std::numeric_limits<int>::max()));
  if (auto const status =
          cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, asked);
      status != cudaSuccess) {
    throw cuda_error(status, "reserving " + std::to_string(bytes) + " bytes of shared memory");
  }
}

struct geometry {
  dim3 grid;
  dim3 block;
  std::size_t shared_bytes = 0;
  dim3 cluster = 1;
  cudaLaunchAttribute attribute{};  ///< One more, such as a cooperative launch.
};

/// `kernel<<<…>>>` with clusters, the opt-ins that large shared memory and large clusters need,
/// and an exception in place of a silent failure.
template <class... Parameters, class... Arguments>
void launch_kernel(void (*kernel)(Parameters...), geometry const& size, cudaStream_t stream,
                   Arguments&&... arguments) {
  constexpr unsigned portable_cluster = 8;
  if (detail::without_memory) return;
  unsigned const cluster_blocks = size.cluster.x * size.cluster.y * size.cluster.z;
  reserve_shared_memory(kernel, size.shared_bytes);
  if (cluster_blocks > portable_cluster) {
    check_cuda(cudaFuncSetAttribute(kernel, cudaFuncAttributeNonPortableClusterSizeAllowed, 1),
               "allowing a large cluster");
  }
  cudaLaunchAttribute attributes[2]{};
  unsigned count = 0;
  if (size.attribute.id != cudaLaunchAttributeIgnore) attributes[count++] = size.attribute;
  if (cluster_blocks > 1) {
    attributes[count].id = cudaLaunchAttributeClusterDimension;
    attributes[count++].val.clusterDim = {size.cluster.x, size.cluster.y, size.cluster.z};
  }
  cudaLaunchConfig_t const config{size.grid, size.block, size.shared_bytes,
                                  stream,    attributes, count};
  check_cuda(cudaLaunchKernelEx(&config, kernel, std::forward<Arguments>(arguments)...),
             "launching the kernel");
}

namespace detail {

template <class Body>
__global__ void each_index(std::size_t count, Body body) {
  std::size_t const index = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (index < count) body(index);
}

}  // namespace detail

/// Calls the `__device__` lambda `body(i)` for every i below `count`, and waits. For inputs and
/// references, where plain code matters more than speed.
template <class Body>
void for_each_index(std::size_t count, Body body) {
  constexpr unsigned threads = 256;
  if (count == 0 || detail::without_memory) return;
  auto const blocks = static_cast<unsigned>((count + threads - 1) / threads);
  detail::each_index<<<blocks, threads>>>(count, body);
  check_cuda(cudaGetLastError(), "launching for_each_index");
  check_cuda(cudaDeviceSynchronize(), "running for_each_index");
}

}  // namespace tourney
