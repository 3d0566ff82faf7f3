#pragma once

#include <cstdint>
#include <cstring>
#include <type_traits>
#include <utility>

#include "tourney/family/layout.hpp"
#include "tourney/family/tensors.cuh"

namespace tourney::detail {

/// Notes what a `declare` asks for, and gives it addresses that say which tensor they are in.
class layout_taker final : public tensors {
 public:
  layout_taker() { without_memory = true; }
  layout_taker(layout_taker const&) = delete;
  ~layout_taker() { without_memory = false; }

  [[nodiscard]] int hard_input() const override { return 0; }

  template <class Buffers>
  tensor_layout finish([[maybe_unused]] Buffers const& data) {
    if constexpr (std::is_trivially_copyable_v<Buffers> && sizeof(Buffers) % sizeof(void*) == 0) {
      std::uintptr_t fields[sizeof(Buffers) / sizeof(void*)];
      std::memcpy(fields, &data, sizeof data);
      for (auto const field : fields) layout_.pointers.push_back(locate(field));
      return std::move(layout_);
    } else {
      throw error(not_pointers);
    }
  }

 private:
  static constexpr std::uintptr_t first = std::uintptr_t{0xA5} << 56;  // No address is so high.
  static constexpr std::uintptr_t apart = std::uintptr_t{1} << 44;
  static constexpr char const* not_pointers =
      "its buffers hold more than pointers into the tensors that it declares";

  [[nodiscard]] tensor_layout::pointer locate(std::uintptr_t address) const {
    if (address == 0) return {};
    std::size_t const tensor = (address - first) / apart;
    if (tensor >= layout_.tensors.size() || address % apart > layout_.tensors[tensor].bytes)
      throw error(not_pointers);
    return {static_cast<int>(tensor), address % apart};
  }

  void* allocate(tensor_spec const& spec) override {
    double bytes = static_cast<double>(spec.type.bytes);
    for (auto const extent : spec.extents)
      bytes *= static_cast<double>(extent < 0 ? apart : extent);
    if (bytes >= apart) throw error("the tensor " + spec.name + " is too large");
    layout_.tensors.push_back({spec.name, spec.use,
                               spec.type.widen == nullptr ? spec.type.judged : scalar::none,
                               spec.bytes(), spec.extents});
    return reinterpret_cast<void*>(first + apart * (layout_.tensors.size() - 1));
  }

  std::uint64_t next_seed() override { return 0; }

  tensor_layout layout_;
};

/// It needs no GPU, and fills nothing.
template <class Declare, class Shape>
tensor_layout layout_from(Declare const& declare, Shape const& size) {
  layout_taker taker;
  return taker.finish(declare(size, taker));
}

}  // namespace tourney::detail
