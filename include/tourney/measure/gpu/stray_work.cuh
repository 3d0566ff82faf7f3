#pragma once

#include <cuda_runtime.h>

#include <exception>

#include "tourney/family/shipped_workspace.cuh"
#include "tourney/family/variants.cuh"
#include "tourney/measure/gpu/cold_timer.cuh"

namespace tourney::detail {

/// Whether a launch uses a stream that it does not fork from its own and join again. Captured into
/// a graph, such work either runs at once or leaves the graph with a loose end, however short it
/// is. A launch that cannot be captured for another reason shows nothing here.
inline bool leaves_stray_work(launcher const& launch, cold_timer& timer) {
  auto const side = make_side_stream();
  cudaGraph_t graph = nullptr;
  cudaError_t ended = cudaSuccess;
  bool launched = true;
  auto const seen = timer.watch([&] {
    check_cuda(cudaStreamBeginCapture(side.get(), cudaStreamCaptureModeRelaxed), "capturing");
    try {
      launch(side.get());

    } catch (std::exception const&) {
      launched = false;
    }
    ended = cudaStreamEndCapture(side.get(), &graph);
    cudaGetLastError();
  });
  if (ended != cudaSuccess) return ended == cudaErrorStreamCaptureUnjoined;

  // The launch may count its calls on the host, so the GPU must see this one too.
  cudaGraphExec_t ready = nullptr;
  if (cudaGraphInstantiate(&ready, graph) == cudaSuccess) {
    cudaGraphLaunch(ready, side.get());
    cudaGraphExecDestroy(ready);
  }
  cudaGraphDestroy(graph);
  cudaGetLastError();
  check_cuda(cudaDeviceSynchronize(), "running the kernel");
  cold_timer::discard();
  return launched && seen.uses_gpu;
}

}  // namespace tourney::detail
