#pragma once

#include <cstddef>
#include <cstdint>
#include <cuda/annotated_ptr>

#include "kernels/streaming/pack.cuh"

namespace streaming {

/// How soon L2 gives up a line. evict_last is left out: such lines can outlive the flush between
/// timed launches, and the next launch would not start cold.
enum class eviction { normal, first };

/// Whether a load allocates in L1.
enum class route { through_l1, past_l1 };

/// An L2 policy is an operand of the access, so choosing it at run time costs nothing.
struct l2_policy {
  using property = cuda::access_property;
  __host__ __device__ explicit l2_policy(eviction priority)
      : bits(std::uint64_t(priority == eviction::first ? property(property::streaming{})
                                                       : property(property::global{}))) {}
  std::uint64_t bits;
};

// An instruction's qualifiers must be part of a string literal.
#define STREAMING_LOAD(qualifiers)                                                    \
  if constexpr (Bytes == 16) {                                                        \
    asm volatile("ld.global.nc" qualifiers ".v4.b32 {%0, %1, %2, %3}, [%4], %5;"      \
                 : "=r"(p.word[0]), "=r"(p.word[1]), "=r"(p.word[2]), "=r"(p.word[3]) \
                 : "l"(from), "l"(policy.bits));                                      \
  } else if constexpr (Bytes == 8) {                                                  \
    asm volatile("ld.global.nc" qualifiers ".v2.b32 {%0, %1}, [%2], %3;"              \
                 : "=r"(p.word[0]), "=r"(p.word[1])                                   \
                 : "l"(from), "l"(policy.bits));                                      \
  } else {                                                                            \
    asm volatile("ld.global.nc" qualifiers ".b32 %0, [%1], %2;"                       \
                 : "=r"(p.word[0])                                                    \
                 : "l"(from), "l"(policy.bits));                                      \
  }

/// Reads memory that the kernel never writes. `from` is aligned to `Bytes`.
template <route Route, int Bytes = 16, class T>
__device__ pack<T, Bytes> load(T const* from, l2_policy policy) {
  pack<T, Bytes> p;
  if constexpr (Route == route::through_l1) {
    STREAMING_LOAD(".L2::cache_hint")
  } else {
    STREAMING_LOAD(".L1::no_allocate.L2::cache_hint")
  }
  return p;
}

#undef STREAMING_LOAD

template <class T, int Bytes>
__device__ void store(T* to, pack<T, Bytes> const& p, l2_policy policy) {
  if constexpr (Bytes == 16) {
    asm volatile("st.global.L2::cache_hint.v4.b32 [%0], {%1, %2, %3, %4}, %5;" ::"l"(to),
                 "r"(p.word[0]), "r"(p.word[1]), "r"(p.word[2]), "r"(p.word[3]), "l"(policy.bits));
  } else if constexpr (Bytes == 8) {
    asm volatile("st.global.L2::cache_hint.v2.b32 [%0], {%1, %2}, %3;" ::"l"(to), "r"(p.word[0]),
                 "r"(p.word[1]), "l"(policy.bits));
  } else {
    asm volatile("st.global.L2::cache_hint.b32 [%0], %1, %2;" ::"l"(to), "r"(p.word[0]),
                 "l"(policy.bits));
  }
}

/// Lets each block start a later block's input on its way from DRAM to L2.
class read_ahead {
 public:
  read_ahead() = default;

  /// For an input of `bytes` that `blocks` blocks read in order. A distance of 0 turns it off.
  read_ahead(std::size_t bytes, unsigned blocks, int distance_kib)
      : distance_(std::size_t(distance_kib) * 1024),
        end_(bytes / line * line),
        share_(distance_kib > 0 ? unsigned((bytes / blocks + line - 1) / line * line) : 0) {}

  /// Called by every thread of the block.
  __device__ void operator()(void const* input, [[maybe_unused]] l2_policy policy) const {
    if (share_ == 0) return;
    std::size_t const first = distance_ + std::size_t(blockIdx.x) * share_;
    if (first >= end_) return;
    char const* const from = static_cast<char const*>(input) + first;
    auto const bytes = unsigned(min(std::size_t(share_), end_ - first));
    unsigned const thread = threadIdx.y * blockDim.x + threadIdx.x;
#if __CUDA_ARCH__ >= 900
    if (thread == 0) {
      asm volatile("cp.async.bulk.prefetch.L2.global.L2::cache_hint [%0], %1, %2;" ::"l"(from),
                   "r"(bytes), "l"(policy.bits));
    }
#else
    for (unsigned at = thread * line; at < bytes; at += blockDim.x * blockDim.y * line) {
      asm volatile("prefetch.global.L2 [%0];" ::"l"(from + at));
    }
#endif
  }

 private:
  static constexpr unsigned line = 128;
  std::size_t distance_ = 0;
  std::size_t end_ = 0;
  unsigned share_ = 0;
};

}  // namespace streaming
