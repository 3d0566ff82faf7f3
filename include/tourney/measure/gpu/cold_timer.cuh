#pragma once

#include <cuda_runtime.h>
#include <cupti.h>

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <mutex>
#include <vector>

#include "tourney/measure/gpu/audit.cuh"
#include "tourney/measure/spans.hpp"

namespace tourney::detail {

// The timer knows these two kernels by their namespace.
namespace between_samples {

/// Reads, because a flush that writes leaves dirty lines for the candidate to write back.
template <class = void>
__global__ void evict_l2(uint4* zeros, std::size_t count) {
  unsigned seen = 0;
#pragma unroll 4
  for (std::size_t at = grid_thread(); at < count; at += grid_threads()) {
    uint4 const word = zeros[at];
    seen |= word.x | word.y | word.z | word.w;
  }
  if (seen != 0) zeros->x = seen;  // Never, but the compiler must keep the loads.
}

template <class = void>
__global__ void restore(unsigned char* to, unsigned char const* from, std::size_t bytes) {
  for (std::size_t at = grid_thread(); at < bytes; at += grid_threads()) to[at] = from[at];
}

}  // namespace between_samples

/// Times launches by CUPTI's activity records, which add nothing to the span and see every kernel,
/// copy and memset, however it was launched. CUPTI allows one per process.
class cold_timer {
 public:
  explicit cold_timer(std::size_t l2_bytes) : flush_bytes_(l2_bytes * 5 / 2), zeros_(flush_bytes_) {
    fill_bytes(zeros_.get(), 0, flush_bytes_);
    check_cupti(cuptiActivityRegisterCallbacks(lend_buffer, read_buffer));
    for (auto const kind : traced) check_cupti(cuptiActivityEnable(kind));
  }

  /// Whatever is put on the stream after this, up to the next call, is one sample.
  void start_sample(cudaStream_t stream) {
    std::size_t const count = flush_bytes_ / sizeof(uint4);
    between_samples::evict_l2<<<audit_blocks(count), audit_threads, 0, stream>>>(
        zeros_.get<uint4>(), count);
  }

  /// Waits for the samples started since the last call, which must be `count`.
  static std::vector<double> collect(std::size_t count) {
    check_cuda(cudaDeviceSynchronize(), "timing the candidate");
    return sample_spans(drain(), count);
  }

  /// Forgets the samples of a launch that failed halfway.
  static void discard() { drain(); }

  static void stop_tracing() {
    for (auto const kind : traced) check_cupti(cuptiActivityDisable(kind));
  }

 private:
  static constexpr CUpti_ActivityKind traced[] = {CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL,
                                                  CUPTI_ACTIVITY_KIND_MEMSET,
                                                  CUPTI_ACTIVITY_KIND_MEMCPY};

  static std::vector<activity> drain() {
    check_cupti(cuptiActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED));
    std::lock_guard const hold(inbox().mutex);
    return std::exchange(inbox().activities, {});
  }

  struct mailbox {
    std::mutex mutex;  // CUPTI may deliver from a thread of its own.
    std::vector<activity> activities;
  };
  static mailbox& inbox() {
    static auto* const box = new mailbox;  // CUPTI may deliver during exit.
    return *box;
  }

  static void check_cupti(CUptiResult status) {
    if (status == CUPTI_SUCCESS) return;
    char const* text = "unknown error";
    cuptiGetResultString(status, &text);
    throw candidate_failure(outcome::not_timed,
                            std::string("CUPTI failed, as it does under a profiler: ") + text,
                            true);
  }

  static void CUPTIAPI lend_buffer(std::uint8_t** buffer, std::size_t* bytes,
                                   std::size_t* most_records) {
    *bytes = 64 * 1024;
    *buffer = new std::uint8_t[*bytes];
    *most_records = 0;
  }

  static void CUPTIAPI read_buffer(CUcontext, std::uint32_t, std::uint8_t* buffer, std::size_t,
                                   std::size_t used) {
    std::lock_guard const hold(inbox().mutex);
    CUpti_Activity* record = nullptr;
    while (cuptiActivityGetNextRecord(buffer, used, &record) == CUPTI_SUCCESS) {
      // Newer versions of these records only add fields at the end.
      if (record->kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL) {
        auto const& kernel = *reinterpret_cast<CUpti_ActivityKernel9*>(record);
        bool const ours = kernel.name != nullptr && std::strstr(kernel.name, "between_samples");
        inbox().activities.push_back({kernel.start, kernel.end, ours});
      } else if (record->kind == CUPTI_ACTIVITY_KIND_MEMSET) {
        auto const& fill = *reinterpret_cast<CUpti_ActivityMemset4*>(record);
        inbox().activities.push_back({fill.start, fill.end, false});
      } else if (record->kind == CUPTI_ACTIVITY_KIND_MEMCPY) {
        auto const& copy = *reinterpret_cast<CUpti_ActivityMemcpy5*>(record);
        inbox().activities.push_back({copy.start, copy.end, false});
      }
    }
    delete[] buffer;
  }

  std::size_t flush_bytes_;
  device_memory zeros_;
};

}  // namespace tourney::detail
