#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "tourney/family/data_files.hpp"
#include "tourney/family/elements.cuh"
#include "tourney/family/family.hpp"
#include "tourney/family/noise.cuh"

namespace tourney {

namespace detail {

/// A tensor's extents, from whole numbers of any types.
struct tensor_extents : std::vector<long long> {
  template <class... Sides>
  requires(std::is_integral_v<Sides>&&...) tensor_extents(Sides... sides)
      : vector{static_cast<long long>(sides)...} {}  // NOLINT

  template <class Side>
  tensor_extents(std::vector<Side> const& sides) : vector(sides.begin(), sides.end()) {}  // NOLINT
};

struct tensor_spec {
  std::string name;
  role use;
  element_spec type;
  std::vector<long long> extents;
  std::optional<tolerance> bounds;

  [[nodiscard]] std::size_t count() const {
    std::size_t product = 1;
    for (auto const extent : extents) product *= static_cast<std::size_t>(extent);
    return product;
  }
  [[nodiscard]] std::size_t bytes() const { return count() * type.bytes; }
};

template <class T>
using usual_generator =
    std::conditional_t<std::is_integral_v<T> && !std::is_same_v<T, int>, random_bits, normal>;

template <class T, class Generator>
struct fill {
  T* data;
  Generator generate;
  noise draws;

  __device__ void operator()(std::size_t index) const {
    constexpr bool draws_floats =
        std::is_same_v<Generator, normal> || std::is_same_v<Generator, uniform>;
    if constexpr (std::is_same_v<T, bool> && std::is_same_v<Generator, random_bits>) {
      data[index] = generate(index, draws) % 2 == 1;
    } else if constexpr (std::is_same_v<T, double> && draws_floats) {
      // With all of a double's bits in use, a kernel that reads it as a float shows.
      data[index] = generate(index, draws) * (1 - 0x1p-25 * draws.uniform(~index));
    } else {
      data[index] = static_cast<T>(generate(index, draws));
    }
  }
};

template <class Source>
inline constexpr bool is_host_values = false;
template <class Value>
inline constexpr bool is_host_values<std::vector<Value>> = true;

template <class T>
void upload(T* to, tensor_spec const& spec, npy_file const& file) {
  static_assert(scalar_of<T>() != scalar::none, "tourney: a .npy file holds only plain numbers");
  auto const bytes =
      parse_npy(read_data(file.path), file.path).exactly_as<T>(spec.name, spec.extents);
  check_cuda(cudaMemcpy(to, bytes.data(), bytes.size(), cudaMemcpyDefault), "uploading");
}

template <class T, class Value>
void upload(T* to, tensor_spec const& spec, std::vector<Value> const& values) {
  static_assert(std::is_same_v<T, Value> || !is_whole(scalar_of<T>()),
                "tourney: host values must have the tensor's type, unless that is floating-point");
  if (values.size() != spec.count()) {
    throw error("the host code gives " + std::to_string(values.size()) + " values for " +
                spec.name + ", which has " + std::to_string(spec.count()));
  }
  auto const converted = std::make_unique<T[]>(values.size());
  for (std::size_t at = 0; at < values.size(); ++at) converted[at] = static_cast<T>(values[at]);
  check_cuda(cudaMemcpy(to, converted.get(), values.size() * sizeof(T), cudaMemcpyDefault),
             "uploading");
}

}  // namespace detail

/// Where a family's `declare` gets its row-major device tensors. Each is aligned to 256 bytes and
/// has a guard zone at both ends. A generator may read the inputs declared before it. In its place
/// may stand a `std::vector` of all the values, or an `npy_file`.
class tensors {
 public:
  /// Read only. A candidate that changes it is wrong.
  template <class T, class Generator = detail::usual_generator<T>>
  T const* input(std::string name, detail::tensor_extents extents, Generator generate = {}) {
    return filled<T>({std::move(name), detail::role::input, detail::spec_of<T>(), extents, {}},
                     generate);
  }

  /// Poisoned before each check, so every element must be written. Without `bounds` of its own, a
  /// floating-point one has the family's, and any other must be exact.
  template <class T>
  T* output(std::string name, detail::tensor_extents extents,
            std::optional<tolerance> bounds = {}) {
    return static_cast<T*>(
        allocate({std::move(name), detail::role::output, detail::spec_of<T>(), extents, bounds}));
  }

  /// Read and written. Restored before every launch, outside the timed span.
  template <class T, class Generator = detail::usual_generator<T>>
  T* in_place(std::string name, detail::tensor_extents extents, Generator generate = {},
              std::optional<tolerance> bounds = {}) {
    return filled<T>(
        {std::move(name), detail::role::in_place, detail::spec_of<T>(), extents, bounds}, generate);
  }

  /// Which inputs to make: 0 for the ordinary ones, or a position in the family's `hard_inputs`,
  /// from 1.
  [[nodiscard]] virtual int hard_input() const = 0;

  /// For host code that draws inputs. It differs from one set of inputs to the next.
  std::uint64_t seed() { return next_seed(); }

 protected:
  ~tensors() = default;

 private:
  virtual void* allocate(detail::tensor_spec const& spec) = 0;
  virtual std::uint64_t next_seed() = 0;
  virtual void require_listed(npy_file const& /*file*/) const {}

  template <class T, class Generator>
  T* filled(detail::tensor_spec const& spec, Generator const& generate) {
    auto* data = static_cast<T*>(allocate(spec));
    if (detail::without_memory) return data;
    if constexpr (std::is_same_v<Generator, npy_file>) require_listed(generate);
    if constexpr (std::is_same_v<Generator, npy_file> || detail::is_host_values<Generator>) {
      detail::upload(data, spec, generate);
    } else {
      for_each_index(spec.count(), detail::fill<T, Generator>{data, generate, noise(next_seed())});
    }
    return data;
  }
};

/// Where a family's `reference` writes the true results, and its `compare` finds them.
class expected {
 public:
  /// The array for an output or in-place tensor, in the same layout. It holds the tensor's own
  /// type, or `float` for one that is narrower.
  template <class T>
  auto* of(T const* output) {
    using wide = typename detail::wide_of<T>::type;
    return static_cast<wide*>(values_for(output, sizeof(wide)));
  }

  /// Fills that array from a `std::vector` that host code computed, or from an `npy_file`.
  template <class T, class Source>
  void set(T const* output, Source const& values) {
    if constexpr (std::is_same_v<Source, npy_file>) require_listed(values);
    auto* const array = of(output);
    detail::upload(array, spec_for(output), values);
  }

  /// Device memory for intermediate results, freed when `reference` or `compare` returns.
  template <class T>
  T* temporary(std::size_t count) {
    return static_cast<T*>(allocate_temporary(count * sizeof(T)));
  }

 protected:
  ~expected() = default;

 private:
  virtual void* values_for(void const* output, std::size_t wide_bytes) = 0;
  [[nodiscard]] virtual detail::tensor_spec const& spec_for(void const* output) const = 0;
  virtual void require_listed(npy_file const& file) const = 0;
  virtual void* allocate_temporary(std::size_t bytes) = 0;
};

/// A copy of device memory, for a `reference` or a `compare` in host code.
template <class T>
std::vector<T> to_host(T const* data, std::size_t count) {
  if (detail::without_memory) throw error("its declare reads tensors back with to_host");
  std::vector<T> copy(count);
  check_cuda(cudaMemcpy(copy.data(), data, count * sizeof(T), cudaMemcpyDefault), "downloading");
  return copy;
}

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
