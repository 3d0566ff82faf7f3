#pragma once

#include <cuda_runtime.h>

#include <cstring>

namespace common {

template <class To, class From>
__device__ __forceinline__ To bits_as(From const& from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  memcpy(static_cast<void*>(&to), &from, sizeof(To));
  return to;
}

}  // namespace common
