#pragma once

#include <cuda_runtime.h>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "tourney/family/tensors.cuh"

namespace tourney {

/// Device memory of the caller's for a launcher to work in, aligned to 256 bytes. What must start
/// at zero is zeroed on `stream`.
struct caller_workspace {
  void* data = nullptr;
  std::size_t bytes = 0;
  cudaStream_t stream = nullptr;
  scratch* zeros = nullptr;  ///< If given, what must start at zero comes from here instead.
};

namespace detail {

/// While this lives, the thread may allocate and wait without ending a capture into a graph.
class outside_capture {
 public:
  outside_capture() { cudaThreadExchangeStreamCaptureMode(&mode_); }
  outside_capture(outside_capture const&) = delete;
  ~outside_capture() { cudaThreadExchangeStreamCaptureMode(&mode_); }

 private:
  cudaStreamCaptureMode mode_ = cudaStreamCaptureModeRelaxed;
};

using owned_stream = std::unique_ptr<CUstream_st, cudaError_t (*)(cudaStream_t)>;

/// Ordered with no other, so that it disturbs none.
inline owned_stream make_side_stream() {
  cudaStream_t stream = nullptr;
  check_cuda(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "making a stream");
  return {stream, cudaStreamDestroy};
}

/// The workspace of one exported launcher: parts of the caller's, or else memory of its own.
class shipped_workspace final : public scratch {
 public:
  explicit shipped_workspace(caller_workspace const* lent = nullptr) {
    if (lent != nullptr) lent_ = *lent;
  }

  [[nodiscard]] std::size_t bytes() const { return taken_; }

  /// No launch may still be using the memory.
  void start_over() {
    blocks_.clear();
    taken_ = 0;
  }

  /// If the stream is being captured, its graph keeps the memory for as long as it can be replayed.
  void keep_for_graph(cudaStream_t stream) const {
    if (blocks_.empty()) return;
    cudaStreamCaptureStatus status{};
    cudaGraph_t graph = nullptr;
    check_cuda(cudaStreamGetCaptureInfo(stream, &status, nullptr, &graph), "launching");
    if (status != cudaStreamCaptureStatusActive) return;
    cudaUserObject_t share = nullptr;
    check_cuda(cudaUserObjectCreate(&share, new block_list(blocks_), &retire, 1,
                                    cudaUserObjectNoDestructorSync),
               "capturing");
    check_cuda(cudaGraphRetainUserObject(graph, share, 1, cudaGraphUserObjectMove), "capturing");
  }

 private:
  using block_list = std::vector<std::shared_ptr<void>>;

  struct retired_blocks {
    std::mutex mutex;
    std::vector<std::unique_ptr<block_list>> lists;
  };

  static retired_blocks& retired() {
    static auto* const all = new retired_blocks;  // Graphs may end during exit.
    return *all;
  }

  /// CUDA calls this when a graph ends, where no CUDA call is allowed. The next allocation frees.
  static void retire(void* list) {
    std::scoped_lock const lock(retired().mutex);
    retired().lists.emplace_back(static_cast<block_list*>(list));
  }

  static void free_retired() {
    std::vector<std::unique_ptr<block_list>> lists;
    std::scoped_lock const lock(retired().mutex);
    lists.swap(retired().lists);
  }

  void* allocate(std::size_t bytes, bool zeroed) override {
    if (zeroed && lent_ && lent_->zeros != nullptr)
      return lent_->zeros->take_zeroed<std::byte>(bytes);
    constexpr std::size_t alignment = 256;
    std::size_t const start = ceil_div(taken_, alignment) * alignment;
    taken_ = start + bytes;
    if (!lent_) return own(bytes, zeroed);
    if (taken_ > lent_->bytes || reinterpret_cast<std::uintptr_t>(lent_->data) % alignment != 0) {
      throw error(
          "the workspace must be aligned to 256 bytes, and as large as workspace_bytes says");
    }
    void* const data = static_cast<char*>(lent_->data) + start;
    if (zeroed) check_cuda(cudaMemsetAsync(data, 0, bytes, lent_->stream), "zeroing a workspace");
    return data;
  }

  void* own(std::size_t bytes, bool zeroed) {
    outside_capture const relaxed;
    free_retired();
    void* data = nullptr;
    check_cuda(cudaMalloc(&data, bytes), "allocating a workspace");
    blocks_.emplace_back(data, [](void* block) {
      outside_capture const relaxed_again;
      cudaFree(block);
    });
    if (!zeroed) return data;
    auto const side = make_side_stream();
    check_cuda(cudaMemsetAsync(data, 0, bytes, side.get()), "zeroing a workspace");
    check_cuda(cudaStreamSynchronize(side.get()), "zeroing a workspace");
    return data;
  }

  std::optional<caller_workspace> lent_;
  block_list blocks_;
  std::size_t taken_ = 0;
};

}  // namespace detail

}  // namespace tourney
