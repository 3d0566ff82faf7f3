#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "tourney/measure/gpu/bound_family.cuh"
#include "tourney/measure/gpu/cold_timer.cuh"
#include "tourney/measure/gpu/download.cuh"
#include "tourney/measure/gpu/judge.cuh"
#include "tourney/measure/device.hpp"

namespace tourney::detail {

/// The first visible GPU, inside a worker process.
class cuda_device final : public device {
 public:
  using binder = bound_family (*)(std::string const& workload_id, problem&);
  using objectives = std::map<std::string, double (*)(launcher const&, cudaStream_t)>;

  cuda_device(std::map<std::string, binder> families, objectives others)
      : families_(std::move(families)), objectives_(std::move(others)) {
    if (auto const status = cudaGetDeviceProperties(&properties_, 0); status != cudaSuccess) {
      throw error(cudaGetErrorString(status));
    }
    cudaFuncAttributes attributes{};
    if (cudaFuncGetAttributes(&attributes, between_samples::restore<>) != cudaSuccess) {
      throw error("this program cannot run on the " + info().model + " (sm_" +
                  std::to_string(info().sm) + "): " + cudaGetErrorString(cudaGetLastError()));
    }
    cudaMemPool_t pool = nullptr;
    std::uint64_t keep_all = UINT64_MAX;
    check_cuda(cudaDeviceGetDefaultMemPool(&pool, 0), "finding the memory pool");
    check_cuda(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &keep_all),
               "setting up the memory pool");
    // A blocking stream: it is ordered with the default one, where the engine's own work runs.
    check_cuda(cudaStreamCreate(&stream_), "making a stream");
  }

  device_info info() override {
    return {properties_.name, properties_.major * 10 + properties_.minor,
            "CUDA " + std::to_string(CUDART_VERSION / 1000) + "." +
                std::to_string(CUDART_VERSION % 1000 / 10)};
  }

  void open(std::string const& workload_id) override {
    attributed([&] {
      if (!timer_) timer_.emplace(properties_.l2CacheSize);
      candidates_.clear();
      data_ = std::make_unique<problem>();
      family_ = families_.at(workload_id.substr(0, workload_id.find('-')))(workload_id, *data_);
      cold_timer::discard();  // CUPTI's first delivery is slow, and no run should pay for it.
    });
  }

  slot load(std::span<level const> levels) override {
    return add([&](scratch& memory) { return family_.prepare(levels, memory); });
  }
  slot load_peer() override { return add(family_.prepare_peer); }
  std::string peer_name() override { return family_.peer_name; }
  void unload() override { candidates_.clear(); }

  accuracy check(slot at) override {
    verdict result;
    attributed([&] {
      launch_once(at);
      result = judge_result(at);
    });
    if (!result.damage.empty()) throw candidate_failure(outcome::wrong, result.damage, true);
    if (!result.mistake.empty()) throw candidate_failure(outcome::wrong, result.mistake);
    return result.error;
  }

  std::vector<double> time(std::span<slot const> turns) override {
    std::vector<double> samples;
    attributed([&] {
      for (slot const at : turns) {
        data_->restore_in_place(stream_);
        timer_->start_sample(stream_);
        enqueue(at);
      }
      samples = cold_timer::collect(turns.size());
    });
    return samples;
  }

  double sample(std::string const& objective, slot at) override {
    cold_timer::stop_tracing();  // A worker serves one objective, and tracing would disturb it.
    double value = 0;
    attributed([&] { value = objectives_.at(objective)(candidates_[at].launch, stream_); });
    return value;
  }

  std::vector<sabotage> prove_check(slot at) override {
    constexpr std::size_t tile = 64;
    std::vector<sabotage> trials;
    auto const record = [&](std::string mistake) {
      trials.push_back({std::move(mistake), !judge_result(at).mistake.empty()});
    };
    attributed([&] {
      for (auto const& entry : data_->all()) {
        unsigned char* const start = entry.memory.data();
        std::size_t const bytes = entry.spec.bytes();
        if (entry.is_result()) {
          std::size_t const tail = std::min(bytes, tile * entry.spec.element_bytes);
          launch_once(at);
          fill_bytes(start + bytes - tail, 0, tail);
          record("zeros in the last tile of " + entry.spec.name);
          fill_bytes(start, 0, bytes);
          record("zeros in all of " + entry.spec.name);
        } else if (entry.spec.type != element::i32) {  // Integers are offsets, not terms.
          device_memory const saved(bytes);
          copy_bytes(saved.get(), start, bytes);
          fill_bytes(start, 0, bytes);
          launch_once(at);
          copy_bytes(start, saved.get(), bytes);
          record("the input " + entry.spec.name + " dropped");
        }
      }
    });
    return trials;
  }

  std::vector<host_tensor> dump(slot at) override {
    std::vector<host_tensor> copies;
    attributed([&] {
      launch_once(at);
      for (auto const& entry : data_->all()) {
        copies.push_back(download(entry.spec, entry.memory.data()));
        if (entry.spec.use != role::in_place) continue;
        copies.push_back(download(entry.spec, entry.original.get()));
        copies.back().name += ".before";
      }
    });
    return copies;
  }

 private:
  struct candidate {
    workspace memory;
    launcher launch;
  };

  /// Runs `work`, and turns a CUDA error into the outcome that it stands for.
  template <class Work>
  static void attributed(Work work) {
    try {
      work();
    } catch (cuda_error const& failure) {
      // A fault is sticky: only a new process can use the GPU again.
      if (cudaDeviceSynchronize() != cudaSuccess) {
        throw candidate_failure(outcome::crashed, failure.what(), true);
      }
      cudaGetLastError();
      cold_timer::discard();
      bool const no_memory = failure.code == cudaErrorMemoryAllocation;
      throw candidate_failure(no_memory ? outcome::out_of_memory : outcome::not_launched,
                              failure.what());
    }
  }

  template <class Prepare>
  slot add(Prepare const& prepare) {
    auto& added = candidates_.emplace_back();
    attributed([&] { added.launch = prepare(added.memory); });
    return candidates_.size() - 1;
  }

  void enqueue(slot at) {
    candidates_[at].launch(stream_);
    check_cuda(cudaGetLastError(), "launching the kernel");
  }

  void launch_once(slot at) {
    data_->reset_results();
    candidates_[at].memory.poison();
    enqueue(at);
    check_cuda(cudaDeviceSynchronize(), "running the kernel");
  }

  verdict judge_result(slot at) { return judge(*data_, candidates_[at].memory, family_.bounds); }

  std::map<std::string, binder> families_;
  objectives objectives_;
  cudaDeviceProp properties_{};
  cudaStream_t stream_ = nullptr;
  std::optional<cold_timer> timer_;
  std::unique_ptr<problem> data_;
  bound_family family_;
  std::deque<candidate> candidates_;
};

}  // namespace tourney::detail
