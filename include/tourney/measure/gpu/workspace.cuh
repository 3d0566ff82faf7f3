#pragma once

#include <vector>

#include "tourney/family/tensors.cuh"
#include "tourney/measure/gpu/memory.cuh"

namespace tourney::detail {

/// The scratch memory of one candidate.
class workspace final : public scratch {
 public:
  struct region {
    guarded_memory memory;
    bool zeroed;
  };

  explicit workspace(input_set const& kind) : kind_(kind) {}

  [[nodiscard]] std::vector<region> const& regions() const { return regions_; }

  void poison(int byte, cudaStream_t stream) const {
    for (auto const& [memory, zeroed] : regions_) {
      if (!zeroed) fill_bytes(memory.data(), byte, memory.bytes(), stream);
    }
  }

 private:
  void* allocate(std::size_t bytes, bool zeroed) override {
    regions_.push_back({guarded_memory(bytes, kind_), zeroed});
    void* const data = regions_.back().memory.data();
    if (zeroed) fill_bytes(data, 0, bytes);
    return data;
  }

  input_set kind_;
  std::vector<region> regions_;
};

}  // namespace tourney::detail
