#pragma once

#include <cuda_runtime.h>

#include <map>
#include <mutex>
#include <string>

#include "tourney/family/shipped_workspace.cuh"
#include "tourney/family/variants.cuh"

namespace tourney::detail {

struct gpu_model {
  std::string name;
  int sm = 0;
};

/// That of the current device. Asking CUDA takes milliseconds, so it is asked once.
inline gpu_model const& current_gpu() {
  static std::mutex mutex;
  static std::map<int, gpu_model> known;
  int device = 0;
  check_cuda(cudaGetDevice(&device), "finding the GPU");
  std::scoped_lock const lock(mutex);
  if (!known.contains(device)) {
    cudaDeviceProp found{};
    check_cuda(cudaGetDeviceProperties(&found, device), "finding the GPU");
    known[device] = {found.name, 10 * found.major + found.minor};
  }
  return known[device];
}

/// Why this GPU refuses a launch, or nothing. The launch is captured, so nothing runs.
inline std::string refusal_of(launcher const& launch) {
  auto const side = make_side_stream();
  cudaGetLastError();
  check_cuda(cudaStreamBeginCapture(side.get(), cudaStreamCaptureModeRelaxed), "trying a launch");
  std::string refusal;
  try {
    launch(side.get());
    check_cuda(cudaGetLastError(), "launching the kernel");
  } catch (cuda_error const& failure) {
    // A launch that cannot be captured says nothing about the GPU.
    bool const of_capture = failure.code >= cudaErrorStreamCaptureUnsupported &&
                            failure.code <= cudaErrorStreamCaptureWrongThread;
    if (!of_capture) refusal = failure.what();
  } catch (std::exception const& failure) {
    refusal = failure.what();
  }
  cudaGraph_t graph = nullptr;
  if (cudaStreamEndCapture(side.get(), &graph) == cudaSuccess) cudaGraphDestroy(graph);
  cudaGetLastError();
  return refusal;
}

}  // namespace tourney::detail
