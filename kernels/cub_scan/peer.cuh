#pragma once

#include <cub/device/device_scan.cuh>

#include "kernels/cub_scan/cub_scan.cuh"

namespace cub_scan {

template <class Family>
struct plain_call {
  static constexpr char const* name = "CUB";

  static tourney::launcher prepare(typename Family::shape s, typename Family::buffers b,
                                   tourney::scratch& workspace) {
    return cub_common::with_storage(
        workspace, [=](void* storage, std::size_t& bytes, cudaStream_t stream) {
          return cub::DeviceScan::InclusiveSum(storage, bytes, b.x, b.y, s.n, stream);
        });
  }
};

}  // namespace cub_scan

template <>
struct tourney::peer<cub_scan_f32> : cub_scan::plain_call<family<cub_scan_f32>> {};
template <>
struct tourney::peer<cub_scan_i64> : cub_scan::plain_call<family<cub_scan_i64>> {};
template <>
struct tourney::peer<cub_scan_u8> : cub_scan::plain_call<family<cub_scan_u8>> {};
