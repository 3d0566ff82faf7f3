#pragma once

#include <tourney/family.cuh>

namespace hopper {

/// How many clusters of this size the GPU runs at once. Clusters cannot span GPCs, whose sizes
/// differ from chip to chip, so this may be well below multiprocessors ÷ cluster size. It also
/// allows the kernel such launches.
template <class... Parameters>
int resident_clusters(void (*kernel)(Parameters...), tourney::geometry const& size) {
  using tourney::check_cuda;
  tourney::reserve_shared_memory(kernel, size.shared_bytes);
  check_cuda(cudaFuncSetAttribute(kernel, cudaFuncAttributeNonPortableClusterSizeAllowed, 1),
             "allowing a large cluster");
  cudaLaunchAttribute cluster{};
  cluster.id = cudaLaunchAttributeClusterDimension;
  cluster.val.clusterDim = {size.cluster.x, size.cluster.y, size.cluster.z};
  cudaLaunchConfig_t const config{size.cluster, size.block, size.shared_bytes,
                                  nullptr,      &cluster,   1};
  int count = 0;
  check_cuda(cudaOccupancyMaxActiveClusters(&count, kernel, &config), "counting resident clusters");
  if (count == 0) throw tourney::error("this GPU cannot hold one such cluster; use a smaller one");
  return count;
}

}  // namespace hopper
