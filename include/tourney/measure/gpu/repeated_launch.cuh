#pragma once

#include <memory>

#include "tourney/family/variants.cuh"

namespace tourney::detail {

/// A graph of launches in a row.
class repeated_launch {
 public:
  repeated_launch(launcher const& launch, int count, cudaStream_t stream) {
    check_cuda(cudaStreamBeginCapture(stream, cudaStreamCaptureModeRelaxed), "capturing launches");
    cudaGraph_t graph = nullptr;
    try {
      for (int at = 0; at < count; ++at) launch(stream);
    } catch (...) {
      cudaStreamEndCapture(stream, &graph);
      throw;
    }
    check_cuda(cudaStreamEndCapture(stream, &graph), "capturing launches");
    cudaGraphExec_t ready = nullptr;
    auto const status = cudaGraphInstantiate(&ready, graph);
    cudaGraphDestroy(graph);
    check_cuda(status, "capturing launches");
    graph_.reset(ready);
  }

  void enqueue(cudaStream_t stream) const {
    check_cuda(cudaGraphLaunch(graph_.get(), stream), "launching a graph");
  }

 private:
  std::unique_ptr<CUgraphExec_st, cudaError_t (*)(cudaGraphExec_t)> graph_{nullptr,
                                                                           cudaGraphExecDestroy};
};

}  // namespace tourney::detail
