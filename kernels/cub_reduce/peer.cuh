#pragma once

#include <cub/device/device_reduce.cuh>

#include "kernels/cub_reduce/cub_reduce.cuh"

namespace cub_reduce {

template <class Family>
struct plain_call {
  static constexpr char const* name = "CUB";

  static tourney::launcher prepare(typename Family::shape s, typename Family::buffers b,
                                   tourney::scratch& workspace) {
    return cub_common::with_storage(
        workspace, [=](void* storage, std::size_t& bytes, cudaStream_t stream) {
          return cub::DeviceReduce::Sum(storage, bytes, b.x, b.total, s.n, stream);
        });
  }
};

}  // namespace cub_reduce

template <>
struct tourney::peer<cub_reduce_f32> : cub_reduce::plain_call<family<cub_reduce_f32>> {};
template <>
struct tourney::peer<cub_reduce_i64> : cub_reduce::plain_call<family<cub_reduce_i64>> {};
