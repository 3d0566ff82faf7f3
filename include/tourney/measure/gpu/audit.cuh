#pragma once

#include <cstddef>
#include <cstdint>

#include "tourney/family/memory.cuh"
#include "tourney/family/tensors.cuh"

// The kernels that inspect memory after a launch. They are templates only so that a header may
// define them.

namespace tourney::detail {

/// What the audit of one buffer found. Starts as zeros.
struct findings {
  double squared_error;
  double squared_expected;
  /// The worst scaled error's bits above its index, so that one atomic maximum finds both.
  unsigned long long worst;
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

template <class T>
__global__ void compare_with_expected(T const* got, float const* expected, std::size_t count,
                                      float expected_rms, findings* found) {
  double squared_error = 0;
  double squared_expected = 0;
  unsigned long long worst = 0;
#pragma unroll 4
  for (std::size_t at = grid_thread(); at < count; at += grid_threads()) {
    float const want = expected[at];
    float const miss = fabsf(static_cast<float>(got[at]) - want);
    float const scaled = miss / (fabsf(want) + expected_rms);
    squared_error += double{miss} * miss;
    squared_expected += double{want} * want;
    unsigned long long const rank = __float_as_uint(isnan(scaled) ? INFINITY : scaled);
    worst = max(worst, rank << 32 | static_cast<unsigned>(at));
  }
  auto const add = [](double a, double b) { return a + b; };
  squared_error = reduce_block(squared_error, add);
  squared_expected = reduce_block(squared_expected, add);
  worst = reduce_block(worst, [](auto a, auto b) { return max(a, b); });
  if (threadIdx.x != 0) return;
  atomicAdd(&found->squared_error, squared_error);
  atomicAdd(&found->squared_expected, squared_expected);
  atomicMax(&found->worst, worst);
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
__global__ void inspect_guards(unsigned char const* data, std::size_t bytes, findings* found) {
  std::size_t const at = grid_thread();
  if (*(data - 1 - at) != poison_byte || data[bytes + at] != poison_byte) found->guard_broken = 1;
}

inline void audit_guards(guarded_memory const& memory, findings* found) {
  inspect_guards<<<guarded_memory::guard_bytes / audit_threads, audit_threads>>>(
      memory.data(), memory.bytes(), found);
}

inline void audit_contents(guarded_memory const& memory, findings* found) {
  take_checksum<<<audit_blocks(memory.bytes() / 16), audit_threads>>>(memory.data(), memory.bytes(),
                                                                      found);
}

/// Calls `visit` with `data` as a pointer to its element type.
template <class Visit>
void with_elements(element type, void const* data, Visit visit) {
  switch (type) {
    case element::f16: return visit(static_cast<__half const*>(data));
    case element::bf16: return visit(static_cast<__nv_bfloat16 const*>(data));
    case element::f32: return visit(static_cast<float const*>(data));
    case element::e4m3: return visit(static_cast<__nv_fp8_e4m3 const*>(data));
    case element::i32: return visit(static_cast<int const*>(data));
  }
}

inline void audit_values(element type, void const* got, float const* expected, std::size_t count,
                         float expected_rms, findings* found) {
  with_elements(type, got, [&](auto const* typed) {
    compare_with_expected<<<audit_blocks(count), audit_threads>>>(typed, expected, count,
                                                                  expected_rms, found);
  });
}

}  // namespace tourney::detail
