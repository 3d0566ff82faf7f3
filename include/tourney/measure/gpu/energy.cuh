#pragma once

#include <cuda_runtime.h>
#include <dlfcn.h>

#include <array>
#include <deque>
#include <memory>
#include <optional>
#include <string>

#include "tourney/family/variants.cuh"
#include "tourney/measure/energy_window.hpp"
#include "tourney/measure/gpu/repeated_launch.cuh"
#include "tourney/support/stopwatch.hpp"

namespace tourney {
namespace detail {

/// The board's energy counter. NVML comes with the driver, so it is loaded at run time, and its
/// header is not needed. Nothing here changes a setting.
class energy_counter {
 public:
  energy_counter() : library_(::dlopen("libnvidia-ml.so.1", RTLD_NOW)) {
    if (library_ == nullptr) throw error(std::string("energy needs NVML: ") + ::dlerror());
    std::array<char, 32> bus{};
    check_cuda(cudaDeviceGetPCIBusId(bus.data(), bus.size(), 0), "finding the GPU's bus");
    call("nvmlInit_v2");
    call("nvmlDeviceGetHandleByPciBusId_v2", static_cast<char const*>(bus.data()), &board_);
  }

  [[nodiscard]] unsigned long long millijoules() const {
    unsigned long long total = 0;
    call("nvmlDeviceGetTotalEnergyConsumption", board_, &total);
    return total;
  }

 private:
  template <class... Arguments>
  void call(char const* name, Arguments... arguments) const {
    auto* const function = reinterpret_cast<int (*)(Arguments...)>(::dlsym(library_, name));
    if (function == nullptr) throw error(std::string("this driver's NVML has no ") + name);
    if (int const status = function(arguments...); status != 0) {
      throw error(std::string(name) + " failed with NVML error " + std::to_string(status));
    }
  }

  void* library_;
  void* board_ = nullptr;
};

/// A stream that runs launches in slices of some milliseconds, as `millijoules_per_slice` needs.
class busy_board {
 public:
  busy_board(launcher const& launch, cudaStream_t stream) : stream_(stream) {
    constexpr double wanted_seconds = 0.005;
    constexpr int most_in_a_graph = 20;  // Enough that the host is never what the GPU waits for.
    auto const seconds_of = [&](auto const& work) {
      stopwatch const watch;
      work();
      check_cuda(cudaStreamSynchronize(stream), "running the kernel");
      return watch.seconds();
    };
    auto const fitting = [&](double seconds) {
      return static_cast<int>(wanted_seconds / seconds) + 1;
    };
    slice_seconds = seconds_of([&] { launch(stream); });
    in_graph_ = std::min(most_in_a_graph, fitting(slice_seconds));
    graph_.emplace(launch, in_graph_, stream);
    if (in_graph_ == 1) return;
    enqueue_graphs(1);  // Its first launch is slow.
    double const graph_seconds = seconds_of([&] { enqueue_graphs(3); }) / 4;
    graphs_ = fitting(graph_seconds);
    slice_seconds = graphs_ * graph_seconds;
  }

  [[nodiscard]] double launches_in_a_slice() const { return 1.0 * graphs_ * in_graph_; }
  [[nodiscard]] double seconds() const { return watch_.seconds(); }

  [[nodiscard]] static unsigned long long millijoules() {
    static energy_counter const counter;
    return counter.millijoules();
  }

  void enqueue_slice() {
    enqueue_graphs(graphs_);
    cudaEvent_t end = nullptr;
    check_cuda(cudaEventCreateWithFlags(&end, cudaEventDisableTiming), "making an event");
    pending_.emplace_back(end, cudaEventDestroy);
    check_cuda(cudaEventRecord(end, stream_), "recording an event");
  }

  long long finished_slices() {
    for (; !pending_.empty(); pending_.pop_front(), ++finished_) {
      auto const status = cudaEventQuery(pending_.front().get());
      if (status == cudaErrorNotReady) break;
      check_cuda(status, "running the kernel");
    }
    return finished_;
  }

  double slice_seconds = 0;

 private:
  void enqueue_graphs(int count) const {
    while (count-- > 0) graph_->enqueue(stream_);
  }

  cudaStream_t stream_;
  int in_graph_ = 1;
  int graphs_ = 1;
  std::optional<repeated_launch> graph_;
  std::deque<std::unique_ptr<CUevent_st, cudaError_t (*)(cudaEvent_t)>> pending_;
  long long finished_ = 0;
  stopwatch watch_;
};

}  // namespace detail

/// An objective: the whole board's microjoules for one of many launches in a row, with a warm L2.
struct energy {
  static constexpr char const* name = "energy";
  static constexpr char const* unit = "uJ";

  static constexpr bool additive = true;

  static double sample(launcher const& launch, cudaStream_t stream) {
    static_cast<void>(detail::busy_board::millijoules());  // Loading NVML takes a while.
    detail::busy_board board(launch, stream);
    return 1000 * detail::millijoules_per_slice(board, board.slice_seconds) /
           board.launches_in_a_slice();
  }
};

}  // namespace tourney
