#pragma once

#include <cuda_runtime.h>

#include <cstddef>
#include <memory>
#include <string>

#include "tourney/family/launch.cuh"
#include "tourney/measure/device.hpp"

namespace tourney::detail {

/// Device memory from the stream-ordered pool, so that a candidate's workspace costs microseconds.
class device_memory {
 public:
  device_memory() = default;
  explicit device_memory(std::size_t bytes) {
    void* start = nullptr;
    if (auto const status = cudaMallocAsync(&start, bytes, nullptr); status != cudaSuccess) {
      throw cuda_error(status, "allocating " + std::to_string(bytes) + " bytes");
    }
    start_.reset(static_cast<unsigned char*>(start));
  }

  template <class T = unsigned char>
  [[nodiscard]] T* get() const {
    return reinterpret_cast<T*>(start_.get());
  }

 private:
  struct release {
    void operator()(unsigned char* start) const { cudaFreeAsync(start, nullptr); }
  };
  std::unique_ptr<unsigned char, release> start_;
};

inline void fill_bytes(void* start, int byte, std::size_t count, cudaStream_t stream = nullptr) {
  check_cuda(cudaMemsetAsync(start, byte, count, stream), "filling memory");
}

inline void copy_bytes(void* to, void const* from, std::size_t count) {
  check_cuda(cudaMemcpy(to, from, count, cudaMemcpyDefault), "copying memory");
}

/// Memory between two guard zones. They hold poison, so a stray read spoils the result too.
class guarded_memory {
 public:
  static constexpr std::size_t guard_bytes = 16384;

  guarded_memory(std::size_t bytes, input_set const& kind)
      : bytes_(bytes),
        margin_(kind.guarded ? guard_bytes : 0),
        poison_(kind.guard_poison),
        memory_(bytes + 2 * margin_) {
    fill_bytes(memory_.get(), poison_, bytes + 2 * margin_);
  }

  [[nodiscard]] unsigned char* data() const { return memory_.get() + margin_; }
  [[nodiscard]] std::size_t bytes() const { return bytes_; }
  [[nodiscard]] bool has_guards() const { return margin_ > 0; }
  [[nodiscard]] int poison() const { return poison_; }

 private:
  std::size_t bytes_;
  std::size_t margin_;
  int poison_;
  device_memory memory_;
};

}  // namespace tourney::detail
