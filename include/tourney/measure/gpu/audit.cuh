#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "tourney/measure/gpu/memory.cuh"

// The kernels that inspect memory after a launch. They are templates only so that a header may
// define them.

namespace tourney::detail {

/// What the audit of one buffer found. Starts as zeros.
struct findings {
  double squared_error;
  double squared_expected;
  unsigned long long worst;  ///< The bits of a double, which order as it does.
  /// The leading bits of the worst error above its index, so that an atomic maximum finds it.
  unsigned long long worst_at;
  unsigned long long checksum;
  unsigned guard_broken;
};

inline constexpr unsigned audit_threads = 256;

inline unsigned audit_blocks(std::size_t count) {
  constexpr std::size_t most = 2048;
  std::size_t const wanted = count / (4 * audit_threads) + 1;
  return static_cast<unsigned>(wanted < most ? wanted : most);
}

__device__ inline std::size_t grid_thread() {
  return std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
}
__device__ inline std::size_t grid_threads() { return std::size_t{gridDim.x} * blockDim.x; }

/// Combines a block's values in thread 0.
template <class T, class Combine>
__device__ T reduce_block(T value, Combine combine) {
  __shared__ T by_warp[audit_threads / 32];
  for (int step = 16; step > 0; step /= 2)
    value = combine(value, __shfl_xor_sync(~0U, value, step));
  __syncthreads();
  if (threadIdx.x % 32 == 0) by_warp[threadIdx.x / 32] = value;
  __syncthreads();
  for (unsigned warp = 1; warp < audit_threads / 32; ++warp) value = combine(value, by_warp[warp]);
  return value;
}

/// Zero for memory that is all zero, and dependent on where each word stands.
template <class = void>
__global__ void take_checksum(unsigned char const* data, std::size_t bytes, findings* found) {
  auto const* words = reinterpret_cast<ulonglong2 const*>(data);
  std::size_t const count = bytes / sizeof(ulonglong2);
  unsigned long long sum = 0;
#pragma unroll 4
  for (std::size_t at = grid_thread(); at < count; at += grid_threads()) {
    ulonglong2 const word = words[at];
    sum += (word.x ^ word.x >> 31) * (4 * at + 1) + (word.y ^ word.y >> 31) * (4 * at + 3);
  }
  if (std::size_t const at = count * sizeof(ulonglong2) + grid_thread(); at < bytes) {
    sum += data[at] * (2 * at + 1);
  }
  sum = reduce_block(sum, [](auto a, auto b) { return a + b; });
  if (threadIdx.x == 0) atomicAdd(&found->checksum, sum);
}

template <class = void>
__global__ void inspect_guards(unsigned char const* data, std::size_t bytes, int poison,
                               findings* found) {
  std::size_t const at = grid_thread();
  if (*(data - 1 - at) != poison || data[bytes + at] != poison) found->guard_broken = 1;
}

inline void audit_guards(guarded_memory const& memory, findings* found) {
  if (!memory.has_guards()) return;
  inspect_guards<<<guarded_memory::guard_bytes / audit_threads, audit_threads>>>(
      memory.data(), memory.bytes(), memory.poison(), found);
}

inline void audit_contents(guarded_memory const& memory, findings* found) {
  take_checksum<<<audit_blocks(memory.bytes() / 16), audit_threads>>>(memory.data(), memory.bytes(),
                                                                      found);
}

/// Runs `audit(slots)` on `count` zeroed results in device memory, and brings them back.
template <class Found = findings, class Audit>
std::vector<Found> gather(std::size_t count, Audit audit) {
  std::vector<Found> found(count);
  device_memory const slots(count * sizeof(Found));
  fill_bytes(slots.get(), 0, count * sizeof(Found));
  audit(slots.get<Found>());
  check_cuda(cudaGetLastError(), "checking the result");
  copy_bytes(found.data(), slots.get(), count * sizeof(Found));
  return found;
}

inline unsigned long long checksum_of(unsigned char const* data, std::size_t bytes) {
  auto const sum = [&](findings* found) {
    take_checksum<<<audit_blocks(bytes / 16), audit_threads>>>(data, bytes, found);
  };
  return gather(1, sum).front().checksum;
}

}  // namespace tourney::detail
