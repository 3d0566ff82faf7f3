#pragma once

// cub::DeviceHistogram::HistogramEven, with its tuning policy taken from a variant. Each resident
// block counts its tiles by atomics into a histogram of its own, and then adds that to the result.

#include <cub/device/dispatch/dispatch_histogram.cuh>
#include <type_traits>

#include "kernels/cub_common/dispatch.cuh"

TOURNEY_EMBED_SOURCE(cub_histogram_source);

namespace cub_histogram {

/// The type of a bin's edges. The last edge of bytes can be 256.
template <class T>
using level = std::conditional_t<std::is_integral_v<T>, int, T>;

template <class T>
using sm90_policies = typename cub::detail::histogram::policy_hub<T, int, 1, 1, true>::Policy900;

/// The defaults are CUB's own tuning for sm_90.
template <class T>
struct variant {
  using shipped = typename sm90_policies<T>::AgentHistogramPolicyT;

  int threads = shipped::BLOCK_THREADS;
  int items = shipped::PIXELS_PER_THREAD;
  int vector = shipped::VEC_SIZE;
  cub::BlockLoadAlgorithm order = shipped::LOAD_ALGORITHM;
  cub::CacheLoadModifier load = shipped::LOAD_MODIFIER;
  bool merge_runs = shipped::IS_RLE_COMPRESS;
  cub::BlockHistogramMemoryPreference memory = shipped::MEM_PREFERENCE;
  bool work_stealing = shipped::IS_WORK_STEALING;
};

template <class T, variant<T> V>
using agent_policy = cub::AgentHistogramPolicy<V.threads, V.items, V.order, V.load, V.merge_runs,
                                               V.memory, V.work_stealing, V.vector>;

template <class T, class Agent>
struct policies {
  using AgentHistogramPolicyT = Agent;
#if CUB_VERSION >= 300200
  static constexpr int pdl_trigger_next_launch_in_init_kernel_max_bin_count =
      sm90_policies<T>::pdl_trigger_next_launch_in_init_kernel_max_bin_count;
#endif
};

template <class T, variant<T> V>
using dispatch = cub::DispatchHistogram<1, 1, T const*, int, level<T>, int,
                                        cub_common::hub<policies<T, agent_policy<T, V>>>>;

}  // namespace cub_histogram
