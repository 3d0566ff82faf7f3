#pragma once

#include "kernels/fp8_attention/fp8_attention.cuh"

#ifdef TOURNEY_CUDNN_HEADER
#include "kernels/peers/cudnn.cuh"

/// The same problem in fp16, on copies that are made before the timing starts.
template <>
struct tourney::peer<fp8_attention> {
  static constexpr char const* name = "cuDNN fp16";

  static launcher prepare(family<fp8_attention>::shape s, family<fp8_attention>::buffers b,
                          scratch& workspace) {
    std::size_t const head = std::size_t(s.length) * s.head_size;
    std::size_t const count = head * s.batch * s.heads;
    __half* const q = workspace.take<__half>(count);
    __half* const k = workspace.take<__half>(count);
    __half* const v = workspace.take<__half>(count);
    for_each_index(count, [=] __device__(std::size_t at) {
      q[at] = __half(b.q[at]);
      k[at] = __half(b.k[at]);
      v[at] = __half(b.v[at / head * head + at % s.head_size * s.length + at % head / s.head_size]);
    });
    return peers::cudnn_attention({s.batch, s.heads, s.length, s.head_size}, q, k, v,
                                  workspace.take<__half>(count), workspace);
  }
};
#endif
