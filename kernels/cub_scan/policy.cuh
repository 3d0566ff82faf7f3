#pragma once

// cub::DeviceScan::InclusiveSum, with its tuning policy taken from a variant. Each block scans one
// tile, publishes the tile's sum, and polls the tiles before it until it knows its prefix.

#include <cub/device/dispatch/dispatch_scan.cuh>
#include <tuple>
#include <type_traits>

#include "kernels/cub_common/dispatch.cuh"

TOURNEY_EMBED_SOURCE(cub_scan_source);

namespace cub_scan {

/// How the pause between two polls changes: backoff doubles it, and backon halves it. With jitter
/// it is drawn from zero up to that limit, and with a window from the limit's upper half.
enum class pause {
  none,
  fixed,
  backoff,
  backoff_jitter,
  backoff_window,
  backon_window,
  backon_jitter,
  backon
};

template <pause Kind, unsigned Delay, unsigned Latency>
using delay_constructor = std::tuple_element_t<
    static_cast<int>(Kind),
    std::tuple<cub::detail::no_delay_constructor_t<Latency>,
               cub::detail::fixed_delay_constructor_t<Delay, Latency>,
               cub::detail::exponential_backoff_constructor_t<Delay, Latency>,
               cub::detail::exponential_backoff_jitter_constructor_t<Delay, Latency>,
               cub::detail::exponential_backoff_jitter_window_constructor_t<Delay, Latency>,
               cub::detail::exponential_backon_jitter_window_constructor_t<Delay, Latency>,
               cub::detail::exponential_backon_jitter_constructor_t<Delay, Latency>,
               cub::detail::exponential_backon_constructor_t<Delay, Latency>>>;

template <class Constructor>
struct fixed_delays;
template <unsigned Delay, unsigned Latency>
struct fixed_delays<cub::detail::fixed_delay_constructor_t<Delay, Latency>> {
  static constexpr int delay_ns = Delay, l2_write_ns = Latency;
};

using plus = cuda::std::plus<>;

/// As in C++, bytes are added as `int`.
template <class T>
using accumulator = decltype(T{} + T{});

/// The defaults are CUB's own tuning for sm_90.
template <class T>
struct variant {
  using shipped = typename cub::detail::scan::policy_hub<T, T, accumulator<T>, unsigned,
                                                         plus>::Policy900::ScanPolicyT;
  using delays = fixed_delays<typename shipped::detail::delay_constructor_t>;

  int threads = shipped::BLOCK_THREADS;
  int items = shipped::ITEMS_PER_THREAD;
  bool transpose = shipped::LOAD_ALGORITHM == cub::BLOCK_LOAD_WARP_TRANSPOSE;
  cub::CacheLoadModifier load = shipped::LOAD_MODIFIER;
  pause delay = pause::fixed;
  int delay_ns = delays::delay_ns;
  int l2_write_ns = delays::l2_write_ns;
};

template <class T, variant<T> V>
using agent_policy =
    cub::AgentScanPolicy<V.threads, V.items, accumulator<T>,
                         V.transpose ? cub::BLOCK_LOAD_WARP_TRANSPOSE : cub::BLOCK_LOAD_DIRECT,
                         V.load,
                         V.transpose ? cub::BLOCK_STORE_WARP_TRANSPOSE : cub::BLOCK_STORE_DIRECT,
                         cub::BLOCK_SCAN_WARP_SCANS, cub_common::unscaled<V.threads, V.items>,
                         delay_constructor<V.delay, V.delay_ns, V.l2_write_ns>>;

template <class Agent>
struct policies {
  using ScanPolicyT = Agent;
};

template <class T, variant<T> V>
using dispatch =
    cub::DispatchScan<T const*, T*, plus, cub::NullType, unsigned, accumulator<T>,
                      cub::ForceInclusive::No, cub_common::hub<policies<agent_policy<T, V>>>>;

}  // namespace cub_scan
