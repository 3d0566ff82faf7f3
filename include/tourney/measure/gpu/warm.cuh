#pragma once

#include <algorithm>
#include <memory>
#include <vector>

#include "tourney/measure/gpu/repeated_launch.cuh"
#include "tourney/support/averages.hpp"

namespace tourney {

namespace detail {

/// The microseconds that each of some replays of a graph takes. An untimed one goes first, while
/// which the others are queued, so that none waits for the host.
inline std::vector<double> time_replays(repeated_launch const& graph, int replays,
                                        cudaStream_t stream) {
  std::vector<std::unique_ptr<CUevent_st, cudaError_t (*)(cudaEvent_t)>> ends;
  for (int at = 0; at <= replays; ++at) {
    cudaEvent_t end = nullptr;
    check_cuda(cudaEventCreate(&end), "making an event");
    ends.emplace_back(end, cudaEventDestroy);
  }
  for (auto const& end : ends) {
    graph.enqueue(stream);
    check_cuda(cudaEventRecord(end.get(), stream), "recording an event");
  }
  check_cuda(cudaStreamSynchronize(stream), "running the kernel");
  std::vector<double> spans;
  for (int at = 0; at < replays; ++at) {
    float milliseconds = 0;
    check_cuda(cudaEventElapsedTime(&milliseconds, ends[at].get(), ends[at + 1].get()),
               "timing a graph");
    spans.push_back(1000.0 * milliseconds);
  }
  return spans;
}

}  // namespace detail

/// An objective: the microseconds of one of many launches in a row, in a graph and with a warm L2.
struct warm {
  static constexpr char const* name = "warm";
  static constexpr char const* unit = "us";
  static constexpr bool additive = true;

  static double sample(launcher const& launch, cudaStream_t stream) {
    // The few microseconds between two graphs then count for little.
    constexpr double graph_us = 400;
    constexpr double most_in_a_graph = 128;
    constexpr double long_us = 10'000;
    double const alone = detail::time_replays({launch, 1, stream}, 1, stream)[0];
    if (alone > long_us) return alone;
    int const count = static_cast<int>(std::clamp(graph_us / alone, 1.0, most_in_a_graph));
    return *detail::stats::median(detail::time_replays({launch, count, stream}, 5, stream)) / count;
  }
};

}  // namespace tourney
