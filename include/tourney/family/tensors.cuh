#pragma once

#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp8.h>

#include <cstddef>
#include <cstdint>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "tourney/family/launch.cuh"
#include "tourney/family/noise.cuh"

namespace tourney {
namespace detail {

enum class element { f16, bf16, f32, e4m3, i32 };
enum class role { input, output, in_place };

template <class T>
constexpr element element_of() {
  if constexpr (std::is_same_v<T, __half>) {
    return element::f16;
  } else if constexpr (std::is_same_v<T, __nv_bfloat16>) {
    return element::bf16;
  } else if constexpr (std::is_same_v<T, float>) {
    return element::f32;
  } else if constexpr (std::is_same_v<T, __nv_fp8_e4m3>) {
    return element::e4m3;
  } else {
    static_assert(std::is_same_v<T, int>,
                  "tourney: a tensor holds __half, __nv_bfloat16, float, __nv_fp8_e4m3 or int; "
                  "see docs/families.md");
    return element::i32;
  }
}

struct tensor_spec {
  std::string name;
  role use;
  element type;
  std::size_t element_bytes;
  std::vector<int> extents;

  [[nodiscard]] std::size_t count() const {
    std::size_t product = 1;
    for (int const extent : extents) product *= static_cast<std::size_t>(extent);
    return product;
  }
  [[nodiscard]] std::size_t bytes() const { return count() * element_bytes; }
};

template <class T, class Generator>
struct fill {
  T* data;
  Generator generate;
  noise draws;
  __device__ void operator()(std::size_t index) const {
    data[index] = static_cast<T>(generate(index, draws));
  }
};

}  // namespace detail

/// Where a family's `declare` gets its row-major device tensors. Each is aligned to 256 bytes and
/// has a guard zone at both ends. A generator may read the inputs declared before it.
class tensors {
 public:
  /// Read only. A candidate that changes it is wrong.
  template <class T, class Generator = normal>
  T const* input(std::string name, std::vector<int> extents, Generator generate = {}) {
    return filled<T>(spec<T>(std::move(name), detail::role::input, std::move(extents)), generate);
  }

  /// Poisoned before each check, so every element must be written.
  template <class T>
  T* output(std::string name, std::vector<int> extents) {
    return static_cast<T*>(
        allocate(spec<T>(std::move(name), detail::role::output, std::move(extents))));
  }

  /// Read and written. Restored before every launch, outside the timed span.
  template <class T, class Generator = normal>
  T* in_place(std::string name, std::vector<int> extents, Generator generate = {}) {
    return filled<T>(spec<T>(std::move(name), detail::role::in_place, std::move(extents)),
                     generate);
  }

 protected:
  ~tensors() = default;

 private:
  virtual void* allocate(detail::tensor_spec const& spec) = 0;
  virtual std::uint64_t next_seed() = 0;

  template <class T>
  static detail::tensor_spec spec(std::string name, detail::role use, std::vector<int> extents) {
    return {std::move(name), use, detail::element_of<T>(), sizeof(T), std::move(extents)};
  }

  template <class T, class Generator>
  T* filled(detail::tensor_spec const& spec, Generator generate) {
    auto* data = static_cast<T*>(allocate(spec));
    for_each_index(spec.count(), detail::fill<T, Generator>{data, generate, noise(next_seed())});
    return data;
  }
};

/// Where a family's `reference` writes the true results.
class expected {
 public:
  /// The array to fill for an output or in-place tensor, in the same layout.
  virtual float* of(void const* output) = 0;

  /// Device memory for intermediate results, freed when `reference` returns.
  template <class T>
  T* temporary(std::size_t count) {
    return static_cast<T*>(allocate_temporary(count * sizeof(T)));
  }

 protected:
  ~expected() = default;

 private:
  virtual void* allocate_temporary(std::size_t bytes) = 0;
};

/// Where a family's `prepare` gets the workspace of one config, aligned to 256 bytes.
class scratch {
 public:
  /// Holds anything when a launch starts.
  template <class T>
  T* take(std::size_t count) {
    return static_cast<T*>(allocate(count * sizeof(T), false));
  }

  /// Zero before the first launch. Each launch must leave it zero again, which is checked, so the
  /// cost of resetting counters is always part of the time.
  template <class T>
  T* take_zeroed(std::size_t count) {
    return static_cast<T*>(allocate(count * sizeof(T), true));
  }

 protected:
  ~scratch() = default;

 private:
  virtual void* allocate(std::size_t bytes, bool zeroed) = 0;
};

}  // namespace tourney
