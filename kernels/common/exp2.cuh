#pragma once

#include <cuda_runtime.h>

namespace common {

inline constexpr float log2_e = 1.4426950408889634F;

/// 2^x in one instruction. exp2f spends three more on results below 2^-126, which are zero here.
__device__ __forceinline__ float fast_exp2(float x) {
  float power;
  asm("ex2.approx.ftz.f32 %0, %1;" : "=f"(power) : "f"(x));
  return power;
}

}  // namespace common
