#pragma once

__device__ inline void spin_for(unsigned long long nanoseconds) {
  unsigned long long start = 0;
  unsigned long long now = 0;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(start));
  do {
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
  } while (now - start < nanoseconds);
}

template <class = void>
__global__ void idle(unsigned long long nanoseconds) {
  spin_for(nanoseconds);
}
