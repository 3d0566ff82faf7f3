#pragma once

#include <cuda_runtime.h>

#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <utility>

#include "tourney/family/launch.cuh"

namespace tourney::detail {

/// Whose data is in the GPU memory that a family's launchers share, such as __constant__ memory.
class shared_turn {
 public:
  /// Makes it that of the `ticket`'s holder by calling `prepare()`, unless it is already. It stays
  /// so while the result lives. A new launcher has the ticket 0, and no stream to launch on yet.
  template <class Prepare>
  std::unique_lock<std::mutex> take(std::uint64_t& ticket, Prepare const& prepare,
                                    std::optional<cudaStream_t> stream = {}) {
    std::unique_lock lock(mutex_);
    cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
    // Asked of the legacy stream, this fails during a capture that it is ordered with.
    if (cudaStreamIsCapturing(stream.value_or(cudaStreamLegacy), &status) != cudaSuccess) {
      status = cudaStreamCaptureStatusActive;
      cudaGetLastError();
    }
    bool const captured = status != cudaStreamCaptureStatusNone;
    if (ticket != current_ || ticket == 0) {
      if (captured || in_a_graph_) {
        throw error(
            "this family's prepare fills GPU memory that its launchers share, so a graph can "
            "hold only the one that was prepared last, before the capture, and no other may "
            "follow");
      }
      if (std::exchange(has_launched_, false))
        check_cuda(cudaDeviceSynchronize(), "waiting for other launchers");
      current_ = 0;
      prepare();
      check_cuda(cudaStreamSynchronize(nullptr), "preparing the kernel");
      current_ = ticket = ++issued_;
    }
    in_a_graph_ = in_a_graph_ || captured;
    has_launched_ = has_launched_ || stream.has_value();
    return lock;
  }

 private:
  std::mutex mutex_;
  std::uint64_t issued_ = 0;
  std::uint64_t current_ = 0;
  bool has_launched_ = false;
  bool in_a_graph_ = false;
};

/// That of the current device.
template <class Tag>
shared_turn& turn_at() {
  static std::mutex mutex;
  static std::map<int, shared_turn> turns;
  int device = 0;
  check_cuda(cudaGetDevice(&device), "finding the GPU");
  std::scoped_lock const lock(mutex);
  return turns[device];
}

}  // namespace tourney::detail
