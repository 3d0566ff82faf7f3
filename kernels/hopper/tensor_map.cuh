#pragma once

#include <cuda.h>
#include <cudaTypedefs.h>

#include <cstddef>
#include <string>
#include <tourney/family.cuh>

// cudaGetDriverEntryPointByVersion, and the "C" constraint in wgmma.cuh, came after 12.4.
#if CUDA_VERSION < 12050
#error "tourney: the Hopper kernels need a newer toolkit; build them with CUDA 12.6 or later"
#endif

namespace hopper {

/// One dimension of a tensor, as TMA sees it.
struct axis {
  int extent;
  int box;                 ///< Elements that one copy moves along it, at most 256.
  std::size_t stride = 0;  ///< In elements. Zero means densely packed after the previous axis.
};

namespace detail {

inline PFN_cuTensorMapEncodeTiled_v12000 tensor_map_encoder() {
  static void* const entry = [] {
    void* found = nullptr;
    tourney::check_cuda(cudaGetDriverEntryPointByVersion("cuTensorMapEncodeTiled", &found, 12000,
                                                         cudaEnableDefault),
                        "finding cuTensorMapEncodeTiled");
    return found;
  }();
  return reinterpret_cast<PFN_cuTensorMapEncodeTiled_v12000>(entry);
}

constexpr CUtensorMapSwizzle swizzle_mode(int bytes) {
  switch (bytes) {
    case 128: return CU_TENSOR_MAP_SWIZZLE_128B;
    case 64: return CU_TENSOR_MAP_SWIZZLE_64B;
    case 32: return CU_TENSOR_MAP_SWIZZLE_32B;
    default: return CU_TENSOR_MAP_SWIZZLE_NONE;
  }
}

}  // namespace detail

/// How much L2 fetches from memory at a time: 256 bytes if `wide`, or else 128.
constexpr CUtensorMapL2promotion fetch_width(bool wide) {
  return wide ? CU_TENSOR_MAP_L2_PROMOTION_L2_256B : CU_TENSOR_MAP_L2_PROMOTION_L2_128B;
}

/// Describes a tensor of rank up to 5 to TMA, the contiguous axis first. Strides must be multiples
/// of 16 bytes. `swizzle_bytes` is 0, or the bytes in a row of the box: 32, 64 or 128. Outside the
/// tensor, loads give zeros and stores are dropped. Pass the map as a `__grid_constant__` argument.
template <class T, std::size_t Rank>
CUtensorMap tensor_map(T const* data, axis const (&axes)[Rank], int swizzle_bytes,
                       CUtensorMapL2promotion promotion = CU_TENSOR_MAP_L2_PROMOTION_L2_128B) {
  static_assert(sizeof(T) == 1 || sizeof(T) == 2 || sizeof(T) == 4);
  constexpr CUtensorMapDataType type = sizeof(T) == 1   ? CU_TENSOR_MAP_DATA_TYPE_UINT8
                                       : sizeof(T) == 2 ? CU_TENSOR_MAP_DATA_TYPE_UINT16
                                                        : CU_TENSOR_MAP_DATA_TYPE_UINT32;
  cuuint64_t extents[Rank];
  cuuint64_t strides[Rank];
  cuuint32_t box[Rank];
  cuuint32_t steps[Rank];
  for (std::size_t at = 0; at < Rank; ++at) {
    cuuint64_t const dense = at == 0 ? sizeof(T) : strides[at - 1] * extents[at - 1];
    extents[at] = axes[at].extent;
    strides[at] = axes[at].stride == 0 ? dense : axes[at].stride * sizeof(T);
    box[at] = axes[at].box;
    steps[at] = 1;
  }
  CUtensorMap map;
  CUresult const status = detail::tensor_map_encoder()(
      &map, type, Rank, const_cast<T*>(data), extents, strides + 1, box, steps,
      CU_TENSOR_MAP_INTERLEAVE_NONE, detail::swizzle_mode(swizzle_bytes), promotion,
      CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
  if (status != CUDA_SUCCESS) {
    throw tourney::error("the driver refused a tensor map (error " + std::to_string(status) +
                         "): strides must be multiples of 16 bytes, and box sides at most 256");
  }
  return map;
}

}  // namespace hopper
