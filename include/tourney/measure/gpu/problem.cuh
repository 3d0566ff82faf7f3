#pragma once

#include <algorithm>
#include <functional>
#include <string>
#include <vector>

#include "tourney/family/tensors.cuh"
#include "tourney/measure/gpu/cold_timer.cuh"
#include "tourney/measure/gpu/values.cuh"
#include "tourney/support/random.hpp"

namespace tourney::detail {

struct tensor {
  tensor_spec spec;
  guarded_memory memory;
  device_memory original{};         ///< Of an in-place tensor.
  unsigned long long checksum = 0;  ///< Of an input.
  // Of an output or in-place tensor:
  device_memory expected{};
  tolerance bounds{};
  yardstick<double> stick{};

  [[nodiscard]] bool is_result() const { return spec.use != role::input; }
  [[nodiscard]] std::size_t scalars() const { return spec.count() * spec.type.parts; }
  [[nodiscard]] std::size_t wide_bytes() const { return spec.count() * spec.type.wide_bytes; }

  /// The index of a scalar as "y[3, 17]".
  [[nodiscard]] std::string position(std::size_t index) const {
    std::string indices;
    index /= spec.type.parts;
    for (auto extent = spec.extents.rbegin(); extent != spec.extents.rend(); ++extent) {
      indices = std::to_string(index % *extent) + (indices.empty() ? "" : ", ") + indices;
      index /= *extent;
    }
    return spec.name + "[" + indices + "]";
  }

  /// Its values at `data`, as the check reads them. `copy` holds them if they had to be widened.
  [[nodiscard]] void const* judged(void const* data, device_memory& copy) const {
    if (spec.type.widen == nullptr) return data;
    copy = device_memory(wide_bytes());
    spec.type.widen(data, copy.get(), spec.count());
    return copy.get();
  }
};

/// One workload's tensors and true results, in device memory.
class problem final : public tensors, public expected {
 public:
  explicit problem(input_set const& kind) : kind_(kind), seeds_(kind.seed) {}

  [[nodiscard]] input_set const& kind() const { return kind_; }
  [[nodiscard]] int hard_input() const override { return kind_.hard_input; }
  [[nodiscard]] std::vector<tensor> const& all() const { return tensors_; }

  [[nodiscard]] std::size_t total_bytes() const {
    std::size_t total = 0;
    for (auto const& entry : tensors_) total += entry.spec.bytes();
    return total;
  }

  [[nodiscard]] bool updates_in_place() const {
    auto const is_in_place = [](tensor const& entry) { return entry.spec.use == role::in_place; };
    return std::any_of(tensors_.begin(), tensors_.end(), is_in_place);
  }

  void allow_files(std::vector<std::string> paths) { data_files_ = std::move(paths); }

  void* allocate(tensor_spec const& spec) override {
    double elements = 1;
    for (auto const extent : spec.extents) elements *= static_cast<double>(std::max(extent, 0LL));
    if (elements < 1 || elements > 0x1p38) {
      throw error("the tensor " + spec.name + " must have between 1 and 2^38 elements");
    }
    tensors_.push_back({spec, guarded_memory(spec.bytes(), kind_)});
    return tensors_.back().memory.data();
  }

  /// Between the family's `declare` and its `reference`.
  void seal_inputs(tolerance const& usual, bool has_compare) {
    for (auto& entry : tensors_) {
      if (entry.spec.use == role::in_place) {
        entry.original = device_memory(entry.spec.bytes());
        copy_bytes(entry.original.get(), entry.memory.data(), entry.spec.bytes());
      }
      if (!entry.is_result()) {
        entry.checksum = checksum_of(entry.memory.data(), entry.spec.bytes());
        continue;
      }
      entry.bounds =
          entry.spec.bounds.value_or(is_whole(entry.spec.type.judged) ? tolerance{} : usual);
      if (!entry.bounds.compared && !has_compare) {
        throw error(entry.spec.name + " is left to the family's compare, and there is none");
      }
      entry.expected = device_memory(entry.wide_bytes());
      fill_bytes(entry.expected.get(), poisons[0], entry.wide_bytes());
    }
  }

  /// After the family's `reference`, whose result must be fit to check against.
  void seal_results(bool refuses_zeros = true) {
    check_cuda(cudaDeviceSynchronize(), "computing the reference");
    free_temporaries();
    if (std::none_of(tensors_.begin(), tensors_.end(), std::mem_fn(&tensor::is_result))) {
      throw error("the family declares no output, so nothing can be checked");
    }
    for (auto& entry : tensors_) {
      if (!entry.is_result() || !entry.bounds.compared) continue;
      if (!is_whole(entry.spec.type.judged)) entry.stick = survey_reference(entry);
      if (refuses_zeros && kind_ == input_set{} &&
          checksum_of(entry.expected.get(), entry.wide_bytes()) == 0) {
        throw error("the reference gives all zeros for " + entry.spec.name +
                    ", which would hide wrong kernels; choose other inputs");
      }
    }
  }

  void free_temporaries() { temporaries_.clear(); }

  void restore_in_place(cudaStream_t stream) const {
    for (auto const& entry : tensors_) {
      if (entry.spec.use != role::in_place) continue;
      between_samples::restore<<<audit_blocks(entry.spec.bytes() / 16), audit_threads, 0, stream>>>(
          entry.memory.data(), entry.original.get(), entry.spec.bytes());
    }
  }

  /// The state before a checked launch.
  void reset_results(int poison, cudaStream_t stream) const {
    restore_in_place(stream);
    for (auto const& entry : tensors_) {
      if (entry.spec.use == role::output)
        fill_bytes(entry.memory.data(), poison, entry.spec.bytes(), stream);
    }
  }

 private:
  static yardstick<double> survey_reference(tensor const& entry) {
    scalar const type = entry.spec.type.judged;
    auto const found = gather<survey>(1, [&](survey* slot) {
      survey_values<<<audit_blocks(entry.scalars() / 16), audit_threads>>>(
          entry.expected.get(), type == scalar::f64, entry.scalars(), slot);
    });
    if (auto const at = found[0].a_nan; at != 0) {
      throw error("the reference leaves " + entry.position(at - 1) + " unwritten, or NaN");
    }
    if (auto const at = found[0].an_infinity; at != 0 && !entry.bounds.infinities) {
      throw error("the reference makes " + entry.position(at - 1) +
                  " infinite; if that is right, give its tolerance .infinities = true");
    }
    double const underflow = entry.bounds.worst > 0 ? underflow_of(type) : 0;
    return yardstick_for(found[0].magnitudes, entry.bounds.absolute + underflow);
  }

  [[nodiscard]] tensor_spec const& spec_for(void const* output) const override {
    auto const is_it = [&](tensor const& entry) { return entry.memory.data() == output; };
    return std::find_if(tensors_.begin(), tensors_.end(), is_it)->spec;
  }

  void require_listed(npy_file const& file) const override {
    if (std::count(data_files_.begin(), data_files_.end(), file.path) > 0) return;
    throw error("list " + file.path +
                " in the family's data_files(shape), so that a change to it voids the results");
  }

  void* values_for(void const* output, std::size_t wide_bytes) override {
    for (auto const& entry : tensors_) {
      if (!entry.is_result() || entry.memory.data() != output) continue;
      if (entry.spec.type.wide_bytes == wide_bytes) return entry.expected.get();
      throw error("ask for the expected values of " + entry.spec.name +
                  " with a pointer to its own type");
    }
    throw error("the reference asked for the expected values of a tensor that is not an output");
  }

  std::uint64_t next_seed() override { return seeds_.bits(); }

  void* allocate_temporary(std::size_t bytes) override {
    return temporaries_.emplace_back(bytes).get();
  }

  input_set kind_;
  std::vector<tensor> tensors_;
  std::vector<device_memory> temporaries_;
  std::vector<std::string> data_files_;
  random_stream seeds_;
};

}  // namespace tourney::detail
