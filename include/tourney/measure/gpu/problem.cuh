#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <string>
#include <vector>

#include "tourney/measure/gpu/audit.cuh"
#include "tourney/measure/gpu/cold_timer.cuh"
#include "tourney/support/random.hpp"

namespace tourney::detail {

struct tensor {
  tensor_spec spec;
  guarded_memory memory;
  device_memory original{};  ///< Of an in-place tensor.
  device_memory expected{};  ///< Of an output or in-place tensor, as floats.
  double expected_rms = 0;
  unsigned long long checksum = 0;  ///< Of an input.

  [[nodiscard]] bool is_result() const { return spec.use != role::input; }

  /// A flat index as "y[3, 17]".
  [[nodiscard]] std::string position(std::size_t index) const {
    std::string indices;
    for (auto extent = spec.extents.rbegin(); extent != spec.extents.rend(); ++extent) {
      indices = std::to_string(index % *extent) + (indices.empty() ? "" : ", ") + indices;
      index /= *extent;
    }
    return spec.name + "[" + indices + "]";
  }
};

/// Runs `audit(slots)` on `count` zeroed findings in device memory, and brings them back.
template <class Audit>
std::vector<findings> gather_findings(std::size_t count, Audit audit) {
  std::vector<findings> found(count);
  device_memory const slots(count * sizeof(findings));
  fill_bytes(slots.get(), 0, count * sizeof(findings));
  audit(slots.get<findings>());
  check_cuda(cudaGetLastError(), "checking the result");
  copy_bytes(found.data(), slots.get(), count * sizeof(findings));
  return found;
}

/// One workload's tensors and true results, in device memory.
class problem final : public tensors, public expected {
 public:
  [[nodiscard]] std::vector<tensor> const& all() const { return tensors_; }

  [[nodiscard]] std::size_t total_bytes() const {
    std::size_t total = 0;
    for (auto const& entry : tensors_) total += entry.spec.bytes();
    return total;
  }

  /// Between the family's `declare` and its `reference`.
  void seal_inputs() {
    for (auto& entry : tensors_) {
      if (entry.spec.use == role::in_place) {
        entry.original = device_memory(entry.spec.bytes());
        copy_bytes(entry.original.get(), entry.memory.data(), entry.spec.bytes());
      }
      if (entry.is_result()) {
        entry.expected = device_memory(entry.spec.count() * sizeof(float));
        fill_bytes(entry.expected.get(), poison_byte, entry.spec.count() * sizeof(float));
      } else {
        auto const sum = [&](findings* found) { audit_contents(entry.memory, found); };
        entry.checksum = gather_findings(1, sum).front().checksum;
      }
    }
  }

  /// After the family's `reference`, whose result must be fit to check against.
  void seal_results() {
    check_cuda(cudaDeviceSynchronize(), "computing the reference");
    temporaries_.clear();
    if (std::none_of(tensors_.begin(), tensors_.end(), std::mem_fn(&tensor::is_result))) {
      throw error("the family declares no output, so nothing can be checked");
    }
    for (auto& entry : tensors_) {
      if (!entry.is_result()) continue;
      auto const* const values = entry.expected.get<float>();
      findings const found =
          gather_findings(1, [&](findings* slot) {
            audit_values(element::f32, values, values, entry.spec.count(), 1, slot);
          }).front();
      if (!std::isfinite(found.squared_expected)) {
        throw error("the reference leaves " + entry.position(static_cast<unsigned>(found.worst)) +
                    " unwritten, infinite or NaN");
      }
      if (found.squared_expected == 0) {
        throw error("the reference gives all zeros for " + entry.spec.name +
                    ", which would hide wrong kernels; choose other inputs");
      }
      entry.expected_rms = std::sqrt(found.squared_expected / entry.spec.count());
    }
  }

  void restore_in_place(cudaStream_t stream) const {
    for (auto const& entry : tensors_) {
      if (entry.spec.use != role::in_place) continue;
      between_samples::restore<<<audit_blocks(entry.spec.bytes()), audit_threads, 0, stream>>>(
          entry.memory.data(), entry.original.get(), entry.spec.bytes());
    }
  }

  /// The state before a checked launch.
  void reset_results() const {
    for (auto const& entry : tensors_) {
      if (entry.spec.use == role::output) {
        fill_bytes(entry.memory.data(), poison_byte, entry.spec.bytes());
      } else if (entry.spec.use == role::in_place) {
        copy_bytes(entry.memory.data(), entry.original.get(), entry.spec.bytes());
      }
    }
  }

  float* of(void const* output) override {
    for (auto const& entry : tensors_) {
      if (entry.is_result() && entry.memory.data() == output) return entry.expected.get<float>();
    }
    throw error("the reference asked for the expected values of a tensor that is not an output");
  }

 private:
  void* allocate(tensor_spec const& spec) override {
    // Positions in reports are 32 bits wide.
    double elements = 1;
    for (int const extent : spec.extents) elements *= std::max(extent, 0);
    if (elements < 1 || elements > 0x1p32) {
      throw error("the tensor " + spec.name + " must have between 1 and 2^32 elements");
    }
    tensors_.push_back({spec, guarded_memory(spec.bytes())});
    return tensors_.back().memory.data();
  }

  std::uint64_t next_seed() override { return seeds_.bits(); }

  void* allocate_temporary(std::size_t bytes) override {
    return temporaries_.emplace_back(bytes).get();
  }

  std::vector<tensor> tensors_;
  std::vector<device_memory> temporaries_;
  random_stream seeds_{0};  // The same inputs in every worker.
};

}  // namespace tourney::detail
