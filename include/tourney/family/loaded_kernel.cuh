#pragma once

#include <cuda.h>
#include <cuda_runtime.h>

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tourney/family/kernel_module.hpp"
#include "tourney/family/launch.cuh"

namespace tourney {

namespace detail {

/// The runtime finds the driver's functions, so that no program has to be linked with the driver.
template <class Function>
Function* driver_function(char const* name, bool needed = true) {
  void* found = nullptr;
#if CUDART_VERSION >= 12050
  auto const status = cudaGetDriverEntryPointByVersion(name, &found, needed ? 12000 : 12040, 0);
#else
  auto const status = cudaGetDriverEntryPoint(name, &found, 0);
#endif
  cudaGetLastError();
  if (needed && found == nullptr)
    throw cuda_error(status == cudaSuccess ? cudaErrorNotSupported : status, name);
  return reinterpret_cast<Function*>(found);
}

struct driver_functions {
#define TOURNEY_DRIVER(name, ...) \
  decltype(::name)* name = driver_function<decltype(::name)>(#name __VA_OPT__(, ) __VA_ARGS__)
  TOURNEY_DRIVER(cuLibraryLoadData);
  TOURNEY_DRIVER(cuLibraryGetKernel);
  TOURNEY_DRIVER(cuLibraryGetGlobal);
  TOURNEY_DRIVER(cuKernelGetFunction);
  TOURNEY_DRIVER(cuFuncSetAttribute);
  TOURNEY_DRIVER(cuFuncGetAttribute);
  TOURNEY_DRIVER(cuLaunchKernel);
  TOURNEY_DRIVER(cuFuncGetParamInfo, false);
#undef TOURNEY_DRIVER
};

inline driver_functions const& driver() {
  static driver_functions const all;
  return all;
}

/// The driver and the runtime number their errors alike.
inline void check_driver(CUresult status, char const* doing) {
  check_cuda(static_cast<cudaError_t>(status), doing);
}

}  // namespace detail

/// One variant of a kernel that was compiled from a plain source file. It stays loaded for as long
/// as the process lives.
class loaded_kernel {
 public:
  explicit loaded_kernel(std::string_view bytes) {
    bytes.remove_prefix(detail::kernel_module_mark.size());
    std::string const name(bytes.substr(0, bytes.find('\n')));
    std::string const cubin(bytes.substr(name.size() + 1));  // The copy is aligned.
    auto const& driver = detail::driver();
    use_runtime_context();
    detail::check_driver(
        driver.cuLibraryLoadData(&library_, cubin.data(), nullptr, nullptr, 0, nullptr, nullptr, 0),
        "loading the kernel");
    detail::check_driver(driver.cuLibraryGetKernel(&kernel_, library_, name.c_str()),
                         "finding the kernel");
    CUfunction const own = function();
    for (std::size_t offset = 0, size = 0;
         driver.cuFuncGetParamInfo != nullptr &&
         driver.cuFuncGetParamInfo(own, parameters_.size(), &offset, &size) == CUDA_SUCCESS;) {
      parameters_.push_back(size);
    }
  }

  /// Each argument must have the type of its parameter; their sizes are checked.
  template <class... Arguments>
  void operator()(geometry const& size, cudaStream_t stream, Arguments... arguments) const {
    void* pointers[] = {&arguments..., nullptr};
    std::size_t const sizes[] = {sizeof(Arguments)..., 0};
    launch(size, stream, pointers, std::span(sizes).first(sizeof...(Arguments)));
  }

  /// The same with a pointer to each argument, and its size.
  void launch(geometry const& size, cudaStream_t stream, void** arguments,
              std::span<std::size_t const> sizes) const {
    require_parameters(sizes);
    if (size.cluster.x * size.cluster.y * size.cluster.z > 1 ||
        size.attribute.id != cudaLaunchAttributeIgnore) {
      throw error("a kernel from a source file takes no launch attribute; use __cluster_dims__");
    }
    CUfunction const own = function();
    reserve(own, size.shared_bytes);
    detail::check_driver(detail::driver().cuLaunchKernel(own, size.grid.x, size.grid.y, size.grid.z,
                                                         size.block.x, size.block.y, size.block.z,
                                                         static_cast<unsigned>(size.shared_bytes),
                                                         stream, arguments, nullptr),
                         "launching the kernel");
  }

  /// Copies device memory to its __constant__ or __device__ variable. False if it has none so
  /// named.
  bool copy_to(char const* variable, void const* from, std::size_t bytes,
               cudaStream_t stream) const {
    CUdeviceptr start = 0;
    std::size_t room = 0;
    use_runtime_context();
    auto const status = detail::driver().cuLibraryGetGlobal(&start, &room, library_, variable);
    if (status == CUDA_ERROR_NOT_FOUND) return false;
    detail::check_driver(status, "finding a variable");
    if (bytes > room) {
      throw error(std::string("the kernel's variable ") + variable + " has " +
                  std::to_string(room) + " bytes, too few for " + std::to_string(bytes));
    }
    check_cuda(
        cudaMemcpyAsync(reinterpret_cast<void*>(start), from, bytes, cudaMemcpyDefault, stream),
        "filling a variable");
    return true;
  }

 private:
  /// A thread has none until the runtime has worked for it.
  static void use_runtime_context() {
    int device = 0;
    check_cuda(cudaGetDevice(&device), "finding the device");
    check_cuda(cudaSetDevice(device), "using the device");
  }

  [[nodiscard]] CUfunction function() const {
    CUfunction own = nullptr;
    if (detail::driver().cuKernelGetFunction(&own, kernel_) == CUDA_SUCCESS) return own;
    use_runtime_context();
    detail::check_driver(detail::driver().cuKernelGetFunction(&own, kernel_), "loading the kernel");
    return own;
  }

  /// As `reserve_shared_memory` does.
  static void reserve(CUfunction own, std::size_t bytes) {
    if (bytes == 0) return;
    constexpr auto limit = CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES;
    auto const asked = static_cast<int>(std::min<std::size_t>(bytes, 1 << 30));
    std::scoped_lock const lock(detail::attribute_mutex);
    int now = 0;
    detail::check_driver(detail::driver().cuFuncGetAttribute(&now, limit, own),
                         "finding the kernel");
    if (asked <= now) return;
    detail::check_driver(detail::driver().cuFuncSetAttribute(own, limit, asked),
                         "reserving shared memory");
  }

  void require_parameters(std::span<std::size_t const> sizes) const {
    for (std::size_t at = 0; at < parameters_.size(); ++at) {
      if (at < sizes.size() && sizes[at] == parameters_[at]) continue;
      throw error("parameter " + std::to_string(at + 1) + " of the kernel has " +
                  std::to_string(parameters_[at]) + " bytes, and its argument " +
                  (at < sizes.size() ? std::to_string(sizes[at]) : "is missing"));
    }
  }

  CUlibrary library_ = nullptr;
  CUkernel kernel_ = nullptr;
  std::vector<std::size_t> parameters_;  ///< Their sizes, if the driver tells.
};

}  // namespace tourney
