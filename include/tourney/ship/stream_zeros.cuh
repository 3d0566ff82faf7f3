#pragma once

#include <cuda_runtime.h>

#include <bit>
#include <cstddef>
#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <utility>
#include <vector>

#include "tourney/family/shipped_workspace.cuh"

namespace tourney::detail {

/// The zeroed workspace of all calls on one stream. Each launch leaves it zero, so no call needs a
/// memset, which can take as long as a small kernel.
class stream_zeros final : public scratch {
 public:
  /// `call(zeros)` prepares and launches on `stream`. It gets null on a stream past the limit.
  template <class Call>
  static void lend(int gpu, cudaStream_t stream, Call const& call) {
    cudaStreamCaptureStatus status{};
    check_cuda(cudaStreamIsCapturing(stream, &status), "launching");
    if (status != cudaStreamCaptureStatusNone) {
      shipped_workspace own;  // A graph may be replayed on any stream.
      call(&own);
      return own.keep_for_graph(stream);
    }
    stream_zeros* const kept = of(gpu, stream);
    if (kept == nullptr) return call(nullptr);
    std::scoped_lock const lock(kept->in_use_);
    // A call that failed between two of its kernels may have left anything.
    if (std::exchange(kept->unfinished_, true)) {
      for (auto const part : kept->parts_)
        check_cuda(cudaMemsetAsync(part.data(), 0, part.size(), stream), "zeroing a workspace");
    }
    kept->next_ = 0;
    call(kept);
    kept->unfinished_ = false;
  }

 private:
  /// Nothing tells when a stream has ended, so none is ever freed.
  static stream_zeros* of(int gpu, cudaStream_t stream) {
    constexpr std::size_t most_streams = 1024;
    static std::mutex mutex;
    static auto& all = *new std::map<std::pair<int, unsigned long long>, stream_zeros>;
    std::pair key{gpu, 0ULL};
    check_cuda(cudaStreamGetId(stream, &key.second), "finding the stream");
    std::scoped_lock const lock(mutex);
    return all.size() < most_streams || all.contains(key) ? &all[key] : nullptr;
  }

  /// An outgrown part stays, since a launch may still use it. Doubling bounds that waste.
  void* allocate(std::size_t bytes, bool /*zeroed*/) override {
    if (next_ == parts_.size()) parts_.emplace_back();
    auto& part = parts_[next_++];
    if (part.size() < bytes)
      part = {memory_.take_zeroed<std::byte>(std::bit_ceil(bytes)), std::bit_ceil(bytes)};
    return part.data();
  }

  std::mutex in_use_;
  bool unfinished_ = false;
  shipped_workspace memory_;
  std::vector<std::span<std::byte>> parts_;
  std::size_t next_ = 0;
};

}  // namespace tourney::detail
