#pragma once

#include <cuda_runtime.h>
#include <cupti.h>

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <memory>
#include <mutex>
#include <utility>
#include <vector>

#include "tourney/measure/gpu/audit.cuh"
#include "tourney/measure/spans.hpp"

namespace tourney::detail {

// The timer knows these kernels by their namespace.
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
  std::size_t const words = bytes / sizeof(uint4);
  for (std::size_t at = grid_thread(); at < words; at += grid_threads()) {
    reinterpret_cast<uint4*>(to)[at] = reinterpret_cast<uint4 const*>(from)[at];
  }
  if (std::size_t const at = words * sizeof(uint4) + grid_thread(); at < bytes) to[at] = from[at];
}

/// Spins for `ns`. If `lost` is given, it gets how much of that time the GPU spent on others.
template <class = void>
__global__ void hold(unsigned long long ns, unsigned long long* lost) {
  constexpr unsigned long long least_switch_ns = 50'000;
  auto const clock = [] {
    unsigned long long now = 0;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
    return now;
  };
  unsigned long long gaps = 0;
  unsigned long long const start = clock();
  for (auto last = start; last - start < ns;) {
    auto const now = clock();
    if (now - last > least_switch_ns) gaps += now - last;
    last = now;
  }
  if (lost != nullptr) *lost = gaps;
}

}  // namespace between_samples

/// Times launches by CUPTI's activity records, which add nothing to the span and see every kernel,
/// copy and memset, however it was launched. CUPTI allows one per process.
class cold_timer {
 public:
  explicit cold_timer(std::size_t l2_bytes) : flush_bytes_(l2_bytes * 5 / 2), zeros_(flush_bytes_) {
    fill_bytes(zeros_.get(), 0, flush_bytes_);
    check_cupti(cuptiActivityRegisterCallbacks(lend_buffer, read_buffer));
    trace(true);
  }

  /// Whatever is put on the stream after this, up to the next call or `end_sample`, is one sample.
  void start_sample(cudaStream_t stream) {
    trace(true);
    std::size_t const count = flush_bytes_ / sizeof(uint4);
    between_samples::evict_l2<<<audit_blocks(count), audit_threads, 0, stream>>>(
        zeros_.get<uint4>(), count);
  }

  /// Ends a sample, and waits for it.
  static void end_sample(cudaStream_t stream) {
    between_samples::hold<<<1, 1, 0, stream>>>(0, nullptr);
    check_cuda(cudaDeviceSynchronize(), "timing the candidate");
  }

  /// The samples that have ended since the last call, which must be `count`.
  std::vector<double> collect(std::size_t count) {
    auto seen = drain();
    std::size_t dropped = 0;
    check_cupti(cuptiActivityGetNumDroppedRecords(nullptr, 0, &dropped));
    std::uint64_t first = UINT64_MAX;
    std::uint64_t last = 0;
    for (auto const& one : seen) {
      if (one.is == activity::kind::flush) first = std::min(first, one.start_ns);
      last = std::max(last, one.end_ns);
    }
    busy_seconds_ = 1e-9 * static_cast<double>(last - std::min(first, last));
    return sample_spans(std::move(seen), count, dropped);
  }

  /// From the first flush to the last end of what was collected.
  [[nodiscard]] double busy_seconds() const { return busy_seconds_; }

  struct footprint {
    bool uses_gpu;
    bool reaches_symbol;  ///< It copies to, or asks for the address of, a GPU variable.
  };

  /// What `work()` does. The record of a copy does not tell a variable from other memory, so this
  /// goes by the calls.
  template <class Work>
  footprint watch(Work const& work) {
    trace(true);
    discard();
    check_cupti(cuptiActivityEnable(CUPTI_ACTIVITY_KIND_RUNTIME));
    std::shared_ptr<void> const until_return(
        nullptr, [](void*) { cuptiActivityDisable(CUPTI_ACTIVITY_KIND_RUNTIME); });
    work();
    check_cuda(cudaDeviceSynchronize(), "preparing the kernel");
    footprint seen{!drain().empty(), false};
    std::lock_guard const hold(inbox().mutex);
    for (auto const call : std::exchange(inbox().calls, {})) {
      char const* name = "";
      check_cupti(cuptiGetCallbackName(CUPTI_CB_DOMAIN_RUNTIME_API, call, &name));
      seen.reaches_symbol |= std::strstr(name, "ToSymbol") || std::strstr(name, "SymbolAddress");
    }
    return seen;
  }

  /// Forgets the samples of a launch that failed halfway.
  static void discard() { drain(); }

  /// Tracing would disturb another objective.
  void trace(bool on) {
    if (std::exchange(tracing_, on) == on) return;
    for (auto const kind : traced)
      check_cupti((on ? cuptiActivityEnable : cuptiActivityDisable)(kind));
  }

 private:
  static constexpr CUpti_ActivityKind traced[] = {
      CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, CUPTI_ACTIVITY_KIND_MEMSET, CUPTI_ACTIVITY_KIND_MEMCPY,
      CUPTI_ACTIVITY_KIND_MEMCPY2};

  static std::vector<activity> drain() {
    check_cupti(cuptiActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED));
    std::lock_guard const hold(inbox().mutex);
    return std::exchange(inbox().activities, {});
  }

  struct mailbox {
    std::mutex mutex;  // CUPTI may deliver from a thread of its own.
    std::vector<activity> activities;
    std::vector<CUpti_CallbackId> calls;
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

  template <class Record>
  static void note(Record const& record, activity::kind is = activity::kind::work) {
    inbox().activities.push_back({record.start, record.end, is, record.streamId});
  }

  static void CUPTIAPI read_buffer(CUcontext, std::uint32_t, std::uint8_t* buffer, std::size_t,
                                   std::size_t used) {
    std::lock_guard const hold(inbox().mutex);
    CUpti_Activity* record = nullptr;
    while (cuptiActivityGetNextRecord(buffer, used, &record) == CUPTI_SUCCESS) {
      // Newer versions of these records only add fields at the end.
      if (record->kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL) {
        auto const& kernel = *reinterpret_cast<CUpti_ActivityKernel9*>(record);
        auto const named = [&](char const* part) {
          return kernel.name != nullptr && std::strstr(kernel.name, part);
        };
        note(kernel, !named("between_samples") ? activity::kind::work
                     : named("evict_l2")       ? activity::kind::flush
                                               : activity::kind::other);
      } else if (record->kind == CUPTI_ACTIVITY_KIND_MEMSET) {
        note(*reinterpret_cast<CUpti_ActivityMemset4*>(record));
      } else if (record->kind == CUPTI_ACTIVITY_KIND_MEMCPY) {
        note(*reinterpret_cast<CUpti_ActivityMemcpy5*>(record));
      } else if (record->kind == CUPTI_ACTIVITY_KIND_RUNTIME) {
        inbox().calls.push_back(reinterpret_cast<CUpti_ActivityAPI*>(record)->cbid);
      } else if (record->kind == CUPTI_ACTIVITY_KIND_MEMCPY2) {
        note(*reinterpret_cast<CUpti_ActivityMemcpyPtoP4*>(record));
      }
    }
    delete[] buffer;
  }

  bool tracing_ = false;
  double busy_seconds_ = 0;
  std::size_t flush_bytes_;
  device_memory zeros_;
};

}  // namespace tourney::detail
