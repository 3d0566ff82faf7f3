#pragma once

#include <chrono>
#include <tourney/family.cuh>

/// What a caller waits for: the host's time from a launch until it has ended.
struct wall_time {
  static constexpr char const* name = "wall_time";
  static constexpr char const* unit = "us";

  static double sample(tourney::launcher const& launch, cudaStream_t stream) {
    constexpr int calls = 100;
    auto const start = std::chrono::steady_clock::now();
    for (int call = 0; call < calls; ++call) {
      launch(stream);
      tourney::check_cuda(cudaStreamSynchronize(stream), "waiting for the kernel");
    }
    auto const taken = std::chrono::steady_clock::now() - start;
    return std::chrono::duration<double, std::micro>(taken).count() / calls;
  }
};
