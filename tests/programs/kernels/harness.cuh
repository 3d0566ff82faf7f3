#pragma once

// Runs a shipped family's kernels as a product would: directly, on memory of its own.

#include <cstdint>
#include <iostream>
#include <map>
#include <memory>
#include <string>
#include <tourney/family.cuh>
#include <vector>

namespace harness {

using tourney::check_cuda;
using tourney::family;

inline bool failed = false;

inline void expect(bool holds, std::string const& claim) {
  std::cout << (holds ? "ok   " : "FAIL ") << claim << std::endl;
  failed |= !holds;
}

/// The message of what `body` throws, or nothing.
template <class Body>
std::string refusal_of(Body body) {
  try {
    body();
  } catch (tourney::error const& refusal) {
    return refusal.what();
  }
  return {};
}

/// Zeroed tensors and workspace. Each tensor starts as far into its allocation as `offsets` says.
class memory final : public tourney::tensors, public tourney::scratch {
 public:
  std::map<std::string, std::size_t> offsets;

  [[nodiscard]] int hard_input() const override { return 0; }

  /// The bytes of all outputs, once the GPU is idle.
  [[nodiscard]] std::vector<std::vector<char>> results() const {
    check_cuda(cudaDeviceSynchronize(), "running the kernel");
    std::vector<std::vector<char>> copies;
    for (auto const& [data, bytes] : outputs_) copies.push_back(tourney::to_host(data, bytes));
    return copies;
  }

 private:
  void* allocate(std::size_t bytes, bool /*zeroed*/) override {
    void* data = nullptr;
    check_cuda(cudaMalloc(&data, bytes), "allocating");
    blocks_.emplace_back(data, cudaFree);
    check_cuda(cudaMemset(data, 0, bytes), "zeroing");
    check_cuda(cudaDeviceSynchronize(), "zeroing");
    return data;
  }

  void* allocate(tourney::detail::tensor_spec const& spec) override {
    constexpr std::size_t room = 256;
    char* const data = static_cast<char*>(allocate(spec.bytes() + room, true)) + offsets[spec.name];
    if (spec.use == tourney::detail::role::output) outputs_.emplace_back(data, spec.bytes());
    return data;
  }

  std::uint64_t next_seed() override { return ++seeds_ * 0xd1342543de82ef95; }

  std::vector<std::shared_ptr<void>> blocks_;
  std::vector<std::pair<char const*, std::size_t>> outputs_;
  std::uint64_t seeds_ = 0;
};

/// As a default template argument, nvcc would take `variant{}` for all zeros.
template <class Tag>
inline constexpr typename family<Tag>::variant usual{};

template <class Tag, typename family<Tag>::variant Variant = usual<Tag>>
tourney::launcher prepare(typename family<Tag>::shape size, typename family<Tag>::options chosen,
                          typename family<Tag>::buffers data, memory& space) {
  return tourney::detail::prepare_variant<Tag, Variant>(size, chosen, data, space);
}

}  // namespace harness
