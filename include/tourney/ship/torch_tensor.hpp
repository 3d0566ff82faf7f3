#pragma once

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "tourney/family/layout.hpp"
#include "tourney/support/error.hpp"

// The part of PyTorch's stable C interface that the operators use. It is declared here so that a
// package builds where PyTorch cannot be imported, as under pip, and runs with any later release.
// A function that returns an int gives 0 for success.
#pragma GCC visibility push(default)
extern "C" {
struct torch_tensor_object;
std::int32_t aoti_torch_device_type_cuda();
std::int32_t aoti_torch_dtype_float16();
std::int32_t aoti_torch_dtype_bfloat16();
std::int32_t aoti_torch_dtype_float8_e4m3fn();
std::int32_t aoti_torch_dtype_float8_e5m2();
std::int32_t aoti_torch_dtype_float32();
std::int32_t aoti_torch_dtype_float64();
std::int32_t aoti_torch_dtype_bool();
std::int32_t aoti_torch_dtype_int8();
std::int32_t aoti_torch_dtype_int16();
std::int32_t aoti_torch_dtype_int32();
std::int32_t aoti_torch_dtype_int64();
std::int32_t aoti_torch_dtype_uint8();
std::int32_t aoti_torch_dtype_uint16();
std::int32_t aoti_torch_dtype_uint32();
std::int32_t aoti_torch_dtype_uint64();
int aoti_torch_get_dim(torch_tensor_object*, std::int64_t*);
int aoti_torch_get_sizes(torch_tensor_object*, std::int64_t**);
int aoti_torch_get_strides(torch_tensor_object*, std::int64_t**);
int aoti_torch_get_dtype(torch_tensor_object*, std::int32_t*);
int aoti_torch_get_device_type(torch_tensor_object*, std::int32_t*);
int aoti_torch_get_device_index(torch_tensor_object*, std::int32_t*);
int aoti_torch_get_data_ptr(torch_tensor_object*, void**);
int aoti_torch_empty_strided(std::int64_t rank, std::int64_t const* sizes,
                             std::int64_t const* strides, std::int32_t dtype,
                             std::int32_t device_type, std::int32_t device,
                             torch_tensor_object** made);
int aoti_torch_delete_tensor_object(torch_tensor_object*);
int aoti_torch_library_init_impl(char const* space, char const* key, char const* file,
                                 std::uint32_t line, void** library);
int aoti_torch_library_impl(void* library, char const* name,
                            void (*kernel)(std::uint64_t*, std::uint64_t, std::uint64_t));
// A PyTorch without CUDA lacks these, and can still import the package.
[[gnu::weak]] int aoti_torch_create_cuda_guard(std::int32_t device, void** guard);
[[gnu::weak]] int aoti_torch_delete_cuda_guard(void* guard);
[[gnu::weak]] int aoti_torch_get_current_cuda_stream(std::int32_t device, void** stream);
}
#pragma GCC visibility pop

namespace tourney::detail {

/// PyTorch has logged the cause.
inline void check_torch(int status, char const* doing) {
  if (status != 0) throw error(std::string("PyTorch failed at ") + doing);
}

inline std::int32_t torch_dtype(scalar type) {
  static std::int32_t const all[] = {
      aoti_torch_dtype_float16(),     aoti_torch_dtype_bfloat16(), aoti_torch_dtype_float8_e4m3fn(),
      aoti_torch_dtype_float8_e5m2(), aoti_torch_dtype_float32(),  aoti_torch_dtype_float64(),
      aoti_torch_dtype_bool(),        aoti_torch_dtype_int8(),     aoti_torch_dtype_int16(),
      aoti_torch_dtype_int32(),       aoti_torch_dtype_int64(),    aoti_torch_dtype_uint8(),
      aoti_torch_dtype_uint16(),      aoti_torch_dtype_uint32(),   aoti_torch_dtype_uint64()};
  static_assert(std::size(all) == static_cast<std::size_t>(scalar::none));
  return all[static_cast<std::size_t>(type)];
}

/// One reference to a tensor.
class torch_tensor {
 public:
  torch_tensor() = default;

  /// Takes over a place of an operator's stack.
  explicit torch_tensor(std::uint64_t place)
      : object_(reinterpret_cast<torch_tensor_object*>(place)) {
  }  // NOLINT(performance-no-int-to-ptr)

  /// Contiguous, from PyTorch's allocator, for the current stream.
  torch_tensor(std::span<long long const> extents, scalar type, int gpu) {
    std::size_t const rank = extents.size();
    std::vector<std::int64_t> both(extents.begin(), extents.end());
    both.resize(2 * rank + 1, 1);
    for (std::size_t at = rank; at > 1; --at)
      both[rank + at - 2] = both[rank + at - 1] * std::max<std::int64_t>(both[at - 1], 1);
    torch_tensor_object* made = nullptr;
    check_torch(
        aoti_torch_empty_strided(static_cast<std::int64_t>(rank), both.data(), &both[rank],
                                 torch_dtype(type), aoti_torch_device_type_cuda(), gpu, &made),
        "allocating a tensor; the GPU may be out of memory");
    object_.reset(made);
  }

  [[nodiscard]] std::uint64_t give_to_stack() {
    return reinterpret_cast<std::uint64_t>(object_.release());
  }

  [[nodiscard]] bool is_on_gpu() const {
    return ask(aoti_torch_get_device_type) == aoti_torch_device_type_cuda();
  }
  [[nodiscard]] int gpu() const { return ask(aoti_torch_get_device_index); }
  [[nodiscard]] bool holds(scalar type) const {
    return ask(aoti_torch_get_dtype) == torch_dtype(type);
  }
  [[nodiscard]] void* data() const { return ask(aoti_torch_get_data_ptr); }

  [[nodiscard]] std::span<std::int64_t const> sizes() const {
    return {ask(aoti_torch_get_sizes), static_cast<std::size_t>(ask(aoti_torch_get_dim))};
  }

  [[nodiscard]] bool is_contiguous() const {
    auto const all = sizes();
    auto const* const strides = ask(aoti_torch_get_strides);
    bool dense = true;
    std::int64_t count = 1;
    for (std::size_t at = all.size(); at-- > 0; count *= all[at])
      dense = dense && (all[at] == 1 || strides[at] == count);
    return dense || count == 0;
  }

 private:
  template <class Answer>
  Answer ask(int (*question)(torch_tensor_object*, Answer*)) const {
    Answer answer{};
    check_torch(question(object_.get(), &answer), "reading a tensor, which must be a dense one");
    return answer;
  }

  struct release {
    void operator()(torch_tensor_object* object) const { aoti_torch_delete_tensor_object(object); }
  };
  std::unique_ptr<torch_tensor_object, release> object_;
};

}  // namespace tourney::detail
