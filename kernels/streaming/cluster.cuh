#pragma once

#include <algorithm>
#include <cstdint>

#include "kernels/streaming/pack.cuh"

namespace streaming {

/// Whether every GPU that this is built for has clusters.
inline constexpr bool has_clusters = std::min({__CUDA_ARCH_LIST__}) >= 900;

/// Gives each block of a cluster a value of 8 bytes from every block, once. It lives in shared
/// memory. Asynchronous stores spare the device-wide fence that a cluster barrier would need.
template <class Value, int MostBlocks>
class cluster_exchange {
 public:
  /// Every thread calls this, well before `all_gather`.
  __device__ void open([[maybe_unused]] int blocks) {
#if __CUDA_ARCH__ >= 900
    if (threadIdx.x == 0) {
      asm volatile(
          "mbarrier.init.shared.b64 [%0], 1;"
          "mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;"
          "fence.mbarrier_init.release.cluster;" ::"r"(address(&arrivals_)),
          "r"(blocks * 8)
          : "memory");
    }
    __cluster_barrier_arrive_relaxed();
#endif
  }

  /// The values of all blocks, by rank. Every thread calls this, with its block's value.
  __device__ Value const* all_gather([[maybe_unused]] Value own, [[maybe_unused]] int rank,
                                     [[maybe_unused]] int blocks) {
#if __CUDA_ARCH__ >= 900
    __cluster_barrier_wait();
    if (threadIdx.x < blocks) {
      asm volatile(
          "{ .reg .b32 slot, arrivals;"
          "mapa.shared::cluster.u32 slot, %0, %2;"
          "mapa.shared::cluster.u32 arrivals, %1, %2;"
          "st.async.shared::cluster.mbarrier::complete_tx::bytes.b64 [slot], %3, [arrivals]; }" ::
              "r"(address(values_ + rank)),
          "r"(address(&arrivals_)), "r"(threadIdx.x), "l"(bits_as<std::uint64_t>(own))
          : "memory");
    }
    for (int tries = 0; !has_arrived(); ++tries) {
      if (tries == 1 << 22) __trap();
    }
#endif
    return values_;
  }

 private:
#if __CUDA_ARCH__ >= 900
  __device__ static std::uint32_t address(void const* shared) {
    return std::uint32_t(__cvta_generic_to_shared(shared));
  }

  __device__ bool has_arrived() {
    int done;
    asm volatile(
        "{ .reg .pred p; mbarrier.try_wait.parity.shared.b64 p, [%1], 0; selp.s32 %0, 1, 0, p; }"
        : "=r"(done)
        : "r"(address(&arrivals_))
        : "memory");
    return done != 0;
  }
#endif

  std::uint64_t arrivals_;
  Value values_[MostBlocks];
};

}  // namespace streaming
