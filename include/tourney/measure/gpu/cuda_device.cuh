#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "tourney/family/shipped_workspace.cuh"
#include "tourney/measure/device.hpp"
#include "tourney/measure/gpu/bound_family.cuh"
#include "tourney/measure/gpu/cold_timer.cuh"
#include "tourney/measure/gpu/download.cuh"
#include "tourney/measure/gpu/judge.cuh"
#include "tourney/measure/gpu/sabotage.cuh"
#include "tourney/measure/gpu/stray_work.cuh"
#include "tourney/measure/shared_objects.hpp"
#include "tourney/support/stopwatch.hpp"

namespace tourney::detail {

/// The first visible GPU, inside a worker process.
class cuda_device final : public device {
 public:
  using binder = std::function<bound_family(std::string const& workload_id,
                                            std::string const& brief, problem&)>;
  struct objective {
    double (*sample)(launcher const&, cudaStream_t);
    bool additive;  ///< What restoring in-place tensors costs can be taken off.
  };
  using objectives = std::map<std::string, objective>;

  cuda_device(binder bind, objectives others)
      : bind_(std::move(bind)), objectives_(std::move(others)) {
    if (auto const status = cudaGetDeviceProperties(&properties_, 0); status != cudaSuccess) {
      int driver = 0;
      cudaDriverGetVersion(&driver);
      throw error(driver == 0 ? "this machine has no NVIDIA driver" : cudaGetErrorString(status));
    }
  }

  std::string id() override { return {properties_.uuid.bytes, sizeof properties_.uuid.bytes}; }

  void start() override {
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
                std::to_string(CUDART_VERSION % 1000 / 10),
            properties_.multiProcessorCount};
  }

  opened_workload open(std::string const& workload_id, input_set const& kind) override {
    attributed([&] {
      if (kind == input_set{} && !timer_) timer_.emplace(properties_.l2CacheSize);
      unload();
      restoring_cost_.reset();
      data_.reset();
      data_ = std::make_unique<problem>(kind);
      family_ = bind_(workload_id, brief_, *data_);
      if (timer_)
        cold_timer::discard();  // Its first delivery is slow, and no run should pay for it.
    });
    return {family_.peer_name, family_.hard_inputs};
  }

  void install(std::string const& module, std::string const& code) override {
    if (module == brief_module) {
      brief_ = code;
    } else if (code.starts_with(kernel_module_mark)) {
      attributed([&] { kernels_.try_emplace(module, code); });
    } else {
      modules_.install(module, code);
    }
  }

  slot load(std::span<level const> levels, variant_address const& variant) override {
    auto const kernel = kernels_.find(variant.module);
    void const* const entry = kernel != kernels_.end() ? &kernel->second : modules_.find(variant);
    return add([this, chosen = point(levels.begin(), levels.end()),
                entry](scratch& memory) { return family_.prepare(chosen, entry, memory); },
               family_.has_prepare);
  }

  slot load_peer() override { return add(family_.prepare_peer, false); }

  void unload() override {
    candidates_.clear();
    last_prepared_.reset();
  }

  accuracy check(slot at, int poison) override {
    attributed([&] { launch_once(at, poison, stream_); });
    return require_correct(at);
  }

  void check_order(slot at) override {
    constexpr unsigned long long delay_ns = 2'000'000;
    attributed([&] {
      auto const side = make_side_stream();
      make_current(at);
      check_cuda(cudaDeviceSynchronize(), "preparing the kernel");
      between_samples::hold<<<1, 1, 0, side.get()>>>(delay_ns, nullptr);
      launch_once(at, poisons[0], side.get());
    });
    require_correct(
        at, "on a busy stream, as if some of its work ignored the stream that it is given: ");
  }

  bool shares_state(slot at) override {
    cold_timer::footprint seen{};
    candidates_[at].launch = nullptr;
    attributed([&] { seen = timer_->watch([&] { make_current(at); }); });
    // Without a workspace, whatever it writes must be shared.
    return seen.reaches_symbol || (seen.uses_gpu && candidates_[at].memory->regions().empty());
  }

  bool is_shared(bool thorough) override {
    constexpr double seconds_between_looks = 0.2;
    constexpr unsigned long long look_ns = 5'000'000;  // Over two of the driver's time slices.
    if (!std::exchange(had_to_wait_, false) && !thorough &&
        since_look_.seconds() < seconds_between_looks) {
      return false;
    }
    unsigned long long lost_ns = 0;
    attributed([&] {
      auto const look = [&](unsigned long long* lost) {
        between_samples::hold<<<1, 1>>>(look_ns, lost);
      };
      lost_ns = gather<unsigned long long>(1, look).front();
    });
    since_look_ = {};
    return had_to_wait_ = lost_ns > look_ns / 10;
  }

  std::vector<double> time(std::span<slot const> turns) override {
    constexpr double usual_wait_seconds = 0.001;
    std::vector<double> samples;
    attributed([&] {
      stopwatch const watch;
      for (slot const at : turns) {
        if (needs_preparing(at)) cold_timer::end_sample(stream_);
        make_current(at);
        data_->restore_in_place(stream_);
        timer_->start_sample(stream_);
        enqueue(at, stream_);
      }
      cold_timer::end_sample(stream_);
      double const seconds = watch.seconds();
      samples = timer_->collect(turns.size());
      had_to_wait_ |= seconds > timer_->busy_seconds() + usual_wait_seconds;
    });
    return samples;
  }

  void check_streams(slot at) override {
    bool strays = false;
    attributed([&] {
      launch_once(at, poisons[0], stream_);  // What it sets up on its first call is no stray work.
      data_->restore_in_place(stream_);
      check_cuda(cudaDeviceSynchronize(), "restoring the inputs");
      // Its events belong to the capture afterwards, so it is prepared anew.
      strays = leaves_stray_work(std::exchange(candidates_[at].launch, nullptr), *timer_);
    });
    if (strays) throw stray_work();
    // Of a launch that cannot be captured, it shows where it overlaps what follows. So these are
    // all queued before any starts.
    constexpr unsigned long long queueing_ns = 3'000'000;
    attributed([&] { make_current(at); });
    between_samples::hold<<<1, 1, 0, stream_>>>(queueing_ns, nullptr);
    time(std::vector(4, at));
  }

  double sample(std::string const& name, slot at) override {
    objective const& wanted = objectives_.at(name);
    auto const restore = [&](cudaStream_t stream) { data_->restore_in_place(stream); };
    double value = 0;
    attributed([&] {
      timer_->trace(false);
      if (wanted.additive && data_->updates_in_place() && !restoring_cost_) {
        restoring_cost_ = wanted.sample(restore, stream_);
      }
      launch_once(at, poisons[0], stream_);
      value = wanted.sample(
          [&](cudaStream_t stream) {
            restore(stream);
            enqueue(at, stream);
          },
          stream_);
      check_cuda(cudaDeviceSynchronize(), "running the kernel");
    });
    require_correct(at);
    return value - restoring_cost_.value_or(0);
  }

  std::vector<sabotage> prove_check(slot at) override {
    std::vector<sabotage> trials;
    attributed([&] {
      trials = sabotage_results(
          *data_, family_.own_inputs, [&] { launch_once(at, poisons[0], stream_); },
          [&] { return !judge_result(at).mistake.empty(); });
    });
    return trials;
  }

  std::vector<host_tensor> dump(slot at) override {
    std::vector<host_tensor> copies;
    attributed([&] {
      launch_once(at, poisons[0], stream_);
      for (auto const& entry : data_->all()) {
        copies.push_back(download(entry, entry.memory.data()));
        if (entry.spec.use != role::in_place) continue;
        copies.push_back(download(entry, entry.original.get()));
        copies.back().name += ".before";
      }
    });
    return copies;
  }

 private:
  struct candidate {
    std::function<launcher(scratch&)> prepare;
    bool may_share_state;  ///< Its `prepare` may fill what others' do, such as __constant__ memory.
    std::optional<workspace> memory{};
    launcher launch{};
  };

  /// Runs `work`, and turns a CUDA error into the outcome that it stands for.
  template <class Work>
  void attributed(Work work) {
    try {
      work();
    } catch (cuda_error const& failure) {
      // A fault is sticky: only a new process can use the GPU again.
      if (cudaDeviceSynchronize() != cudaSuccess) {
        throw candidate_failure(outcome::crashed, failure.what(), true);
      }
      cudaGetLastError();
      if (timer_) cold_timer::discard();
      bool const no_memory = failure.code == cudaErrorMemoryAllocation;
      throw candidate_failure(no_memory ? outcome::out_of_memory : outcome::not_launched,
                              failure.what());
    }
  }

  slot add(std::function<launcher(scratch&)> prepare, bool may_share_state) {
    candidates_.push_back({std::move(prepare), may_share_state});
    attributed([&] { make_current(candidates_.size() - 1); });
    return candidates_.size() - 1;
  }

  [[nodiscard]] bool needs_preparing(slot at) const {
    return !candidates_[at].launch || (candidates_[at].may_share_state && last_prepared_ != at);
  }

  /// Every launch follows its own `prepare`, with no other's between them.
  void make_current(slot at) {
    if (!needs_preparing(at)) return;
    candidate& entry = candidates_[at];
    entry.launch = nullptr;
    entry.launch = entry.prepare(entry.memory.emplace(data_->kind()));
    if (!entry.may_share_state) return;
    check_cuda(cudaDeviceSynchronize(), "preparing the kernel");
    last_prepared_ = at;
  }

  void enqueue(slot at, cudaStream_t stream) {
    candidates_[at].launch(stream);
    check_cuda(cudaGetLastError(), "launching the kernel");
  }

  void launch_once(slot at, int poison, cudaStream_t stream) {
    make_current(at);
    data_->reset_results(poison, stream);
    candidates_[at].memory->poison(poison, stream);
    enqueue(at, stream);
    check_cuda(cudaDeviceSynchronize(), "running the kernel");
  }

  verdict judge_result(slot at) {
    verdict result = judge(*data_, *candidates_[at].memory);
    if (result.mistake.empty() && family_.compare) result.mistake = family_.compare();
    data_->free_temporaries();
    return result;
  }

  accuracy require_correct(slot at, std::string const& when = "") {
    verdict result;
    attributed([&] { result = judge_result(at); });
    if (!result.damage.empty()) throw candidate_failure(outcome::wrong, when + result.damage, true);
    if (!result.mistake.empty()) throw candidate_failure(outcome::wrong, when + result.mistake);
    return result.error;
  }

  binder bind_;
  std::string brief_;
  objectives objectives_;
  shared_objects modules_;
  std::map<std::string, loaded_kernel> kernels_;
  cudaDeviceProp properties_{};
  cudaStream_t stream_ = nullptr;
  std::optional<cold_timer> timer_;
  std::unique_ptr<problem> data_;
  bound_family family_;
  std::deque<candidate> candidates_;
  std::optional<slot> last_prepared_;
  std::optional<double> restoring_cost_;
  bool had_to_wait_ = false;
  stopwatch since_look_;
};

}  // namespace tourney::detail
