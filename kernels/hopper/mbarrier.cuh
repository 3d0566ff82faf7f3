#pragma once

#include "kernels/hopper/shared.cuh"

namespace hopper {

/// A barrier in shared memory. A phase completes when all its arrivals, and all the bytes that
/// they announced, have come. Phases alternate in parity, starting with 0.
class mbarrier {
 public:
  /// One thread calls this and `fence_barrier_init`; then the block or cluster synchronizes.
  __device__ __forceinline__ void init(int arrivals) {
    asm volatile(HOPPER_PTX("mbarrier.init.shared::cta.b64 [%0], %1;")::"r"(address()),
                 "r"(arrivals)
                 : "memory");
  }

  __device__ __forceinline__ void arrive() {
    asm volatile(HOPPER_PTX("mbarrier.arrive.shared::cta.b64 _, [%0];")::"r"(address()) : "memory");
  }

  /// Arrives, and makes the phase also wait for `bytes` of asynchronous copies.
  __device__ __forceinline__ void arrive_expecting(int bytes) {
    asm volatile(
        HOPPER_PTX("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;")::"r"(address()),
        "r"(bytes)
        : "memory");
  }

  /// Arrives at this barrier's counterpart in block `rank` of the cluster. It says that a buffer
  /// is free; it does not publish this thread's writes to that block.
  __device__ __forceinline__ void arrive_at(int rank) {
    asm volatile(HOPPER_PTX("{ .reg .b32 remote; mapa.shared::cluster.u32 remote, %0, %1;"
                            "mbarrier.arrive.shared::cluster.b64 _, [remote]; }")::"r"(address()),
                 "r"(rank)
                 : "memory");
  }

  /// Waits for the phase of this parity to complete, however long that takes. The bound is only for
  /// developing a kernel: its trap can make ptxas ignore the registers that `grow_registers` adds.
  __device__ __forceinline__ void wait(int parity) {
#ifdef HOPPER_BOUNDED_WAITS
    constexpr long long patience = 4'000'000'000;  // Cycles.
    for (long long const start = clock64(); !try_wait(parity);) {
      if (clock64() - start > patience) __trap();
    }
#else
    while (!try_wait(parity)) {
    }
#endif
  }

  [[nodiscard]] __device__ __forceinline__ std::uint32_t address() const {
    return shared_address(&state_);
  }

 private:
  __device__ __forceinline__ bool try_wait(int parity) {
    std::uint32_t done;
    asm volatile(HOPPER_PTX("{ .reg .pred p; mbarrier.try_wait.parity.shared::cta.b64 p, [%1], %2;"
                            "selp.u32 %0, 1, 0, p; }")
                 : "=r"(done)
                 : "r"(address()), "r"(parity)
                 : "memory");
    return done != 0;
  }

  std::uint64_t state_;
};

/// Makes initialized barriers visible to TMA and to the cluster.
__device__ __forceinline__ void fence_barrier_init() {
  asm volatile(HOPPER_PTX("fence.mbarrier_init.release.cluster;")::: "memory");
}

}  // namespace hopper
