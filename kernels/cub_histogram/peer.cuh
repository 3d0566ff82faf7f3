#pragma once

#include <cub/device/device_histogram.cuh>

#include "kernels/cub_histogram/cub_histogram.cuh"

namespace cub_histogram {

template <class Family>
struct plain_call {
  static constexpr char const* name = "CUB";

  static tourney::launcher prepare(typename Family::shape s, typename Family::buffers b,
                                   tourney::scratch& workspace) {
    return cub_common::with_storage(
        workspace, [=](void* storage, std::size_t& bytes, cudaStream_t stream) {
          using edge = level<std::remove_cvref_t<decltype(*b.samples)>>;
          return cub::DeviceHistogram::HistogramEven(
              storage, bytes, b.samples, b.counts, s.bins + 1, edge(0), edge(s.bins), s.n, stream);
        });
  }
};

}  // namespace cub_histogram

template <>
struct tourney::peer<cub_histogram_u8> : cub_histogram::plain_call<family<cub_histogram_u8>> {};
template <>
struct tourney::peer<cub_histogram_f32> : cub_histogram::plain_call<family<cub_histogram_f32>> {};
