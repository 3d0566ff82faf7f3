#pragma once

#include <vector>

#include "tourney/family/memory.cuh"
#include "tourney/family/tensors.cuh"

namespace tourney::detail {

/// The scratch memory of one candidate.
class workspace final : public scratch {
 public:
  struct region {
    guarded_memory memory;
    bool zeroed;
  };

  [[nodiscard]] std::vector<region> const& regions() const { return regions_; }

  void poison() const {
    for (auto const& [memory, zeroed] : regions_) {
      if (!zeroed) fill_bytes(memory.data(), poison_byte, memory.bytes());
    }
  }

 private:
  void* allocate(std::size_t bytes, bool zeroed) override {
    regions_.push_back({guarded_memory(bytes), zeroed});
    void* const data = regions_.back().memory.data();
    if (zeroed) fill_bytes(data, 0, bytes);
    return data;
  }

  std::vector<region> regions_;
};

}  // namespace tourney::detail
