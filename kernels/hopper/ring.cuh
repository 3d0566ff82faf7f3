#pragma once

#include "kernels/hopper/mbarrier.cuh"

namespace hopper {

/// A place in a ring of stages. The producer and each consumer walk the ring with their own.
struct ring_cursor {
  int stages;
  int stage = 0;
  int parity = 0;

  __device__ __forceinline__ void advance() {
    if (++stage == stages) {
      stage = 0;
      parity ^= 1;
    }
  }

  __device__ __forceinline__ void skip(int steps) {
    parity ^= (stage + steps) / stages & 1;
    stage = (stage + steps) % stages;
  }
};

/// The barriers of up to `Capacity` buffers that one thread fills by TMA and consumers drain.
template <int Capacity>
struct ring {
  mbarrier full[Capacity];
  mbarrier empty[Capacity];

  /// `releases` is the number of arrivals that free a stage.
  __device__ __forceinline__ void init(int releases, int stages = Capacity) {
    for (int stage = 0; stage < stages; ++stage) {
      full[stage].init(1);
      empty[stage].init(releases);
    }
  }

  /// Waits until the stage is free, and returns the barrier for the loads of `bytes` that fill it.
  __device__ __forceinline__ mbarrier& acquire(ring_cursor at, int bytes) {
    empty[at.stage].wait(at.parity ^ 1);
    full[at.stage].arrive_expecting(bytes);
    return full[at.stage];
  }

  __device__ __forceinline__ void wait_full(ring_cursor at) { full[at.stage].wait(at.parity); }
  __device__ __forceinline__ void release(ring_cursor at) { empty[at.stage].arrive(); }
};

}  // namespace hopper
