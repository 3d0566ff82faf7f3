#pragma once

#include <tourney/family.cuh>
#include <utility>

namespace common {

/// Launches with an attribute that holds for this launch alone, and so cannot reach another
/// thread's. The kernel must already be allowed this much shared memory and this large a cluster.
template <class... Parameters, class... Arguments>
void launch_with(cudaLaunchAttribute const& attribute, void (*kernel)(Parameters...),
                 tourney::geometry const& size, cudaStream_t stream, Arguments&&... arguments) {
  cudaLaunchAttribute attributes[2]{attribute};
  attributes[1].id = cudaLaunchAttributeClusterDimension;
  attributes[1].val.clusterDim = {size.cluster.x, size.cluster.y, size.cluster.z};
  bool const clustered = size.cluster.x * size.cluster.y * size.cluster.z > 1;
  cudaLaunchConfig_t const config{size.grid, size.block, size.shared_bytes,
                                  stream,    attributes, clustered ? 2U : 1U};
  tourney::check_cuda(cudaLaunchKernelEx(&config, kernel, std::forward<Arguments>(arguments)...),
                      "launching the kernel");
}

}  // namespace common
