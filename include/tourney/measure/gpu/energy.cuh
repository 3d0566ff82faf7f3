#pragma once

#include <cuda_runtime.h>
#include <dlfcn.h>

#include <array>
#include <memory>
#include <string>

#include "tourney/family/variants.cuh"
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

/// Enough launches in one graph that the host is never what the GPU waits for.
class launch_batch {
 public:
  static constexpr int size = 20;

  launch_batch(launcher const& launch, cudaStream_t stream) : stream_(stream) {
    check_cuda(cudaStreamBeginCapture(stream, cudaStreamCaptureModeRelaxed), "capturing launches");
    for (int at = 0; at < size; ++at) launch(stream);
    cudaGraph_t graph = nullptr;
    check_cuda(cudaStreamEndCapture(stream, &graph), "capturing launches");
    cudaGraphExec_t ready = nullptr;
    auto const status = cudaGraphInstantiate(&ready, graph);
    cudaGraphDestroy(graph);
    check_cuda(status, "capturing launches");
    graph_.reset(ready);
  }

  void enqueue(long long batches) const {
    while (batches-- > 0) check_cuda(cudaGraphLaunch(graph_.get(), stream_), "launching a batch");
  }

  /// The seconds that this many batches take on an idle stream.
  [[nodiscard]] double time(long long batches) const {
    stopwatch const watch;
    enqueue(batches);
    check_cuda(cudaStreamSynchronize(stream_), "running a batch");
    return watch.seconds();
  }

 private:
  cudaStream_t stream_;
  std::unique_ptr<CUgraphExec_st, cudaError_t (*)(cudaGraphExec_t)> graph_{nullptr,
                                                                           cudaGraphExecDestroy};
};

}  // namespace detail

/// An objective: the whole board's microjoules for one of many launches in a row, with a warm L2.
struct energy {
  static constexpr char const* name = "energy";
  static constexpr char const* unit = "uJ";

  static double sample(launcher const& launch, cudaStream_t stream) {
    constexpr double slice_seconds = 0.005;
    constexpr double window_seconds = 0.25;
    constexpr double patience_seconds = 3;
    static detail::energy_counter const counter;
    detail::launch_batch const batch(launch, stream);
    batch.enqueue(1);
    long long const slice = 1 + static_cast<long long>(slice_seconds * 5 / batch.time(4));

    // The counter moves in steps, a tenth of a second apart, so a window starts and ends on one.
    // The GPU is kept busy while the counter is read.
    detail::stopwatch const watch;
    long long batches = 0;
    auto const run_until_step_after = [&](double seconds) {
      for (auto last = counter.millijoules(); watch.seconds() < patience_seconds;) {
        batch.enqueue(slice);
        auto const now = counter.millijoules();
        check_cuda(cudaStreamSynchronize(stream), "running a batch");
        batches += slice;
        if (std::exchange(last, now) != now && watch.seconds() >= seconds) return now;
      }
      throw error("the GPU's energy counter does not move");
    };
    auto const before = run_until_step_after(0.05);
    batches = 0;
    auto const after = run_until_step_after(watch.seconds() + window_seconds);
    return 1000.0 * static_cast<double>(after - before) /
           double(batches * detail::launch_batch::size);
  }
};

}  // namespace tourney
