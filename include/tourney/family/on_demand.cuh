#pragma once

#include <utility>

#include "tourney/family/variants.cuh"

namespace tourney::detail {

/// What a variant that was compiled on demand exports. Its module has a CUDA runtime of its own,
/// whose errors the worker's would never see.
template <class Tag, typename family<Tag>::variant Variant>
launcher prepare_in_module(typename family<Tag>::shape const& size,
                           typename family<Tag>::options const& chosen,
                           typename family<Tag>::buffers const& data, scratch& workspace) {
  cudaGetLastError();
  launcher launch = prepare_variant<Tag, Variant>(size, chosen, data, workspace);
  check_cuda(cudaGetLastError(), "preparing the kernel");
  return [launch = std::move(launch)](cudaStream_t stream) {
    cudaGetLastError();
    launch(stream);
    check_cuda(cudaGetLastError(), "launching the kernel");
  };
}

}  // namespace tourney::detail
