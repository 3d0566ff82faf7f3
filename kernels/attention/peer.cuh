#pragma once

#include "kernels/attention/attention.cuh"

#ifdef TOURNEY_CUDNN_HEADER
#include "kernels/peers/cudnn.cuh"

template <>
struct tourney::peer<attention> {
  static constexpr char const* name = "cuDNN fp16";

  static launcher prepare(family<attention>::shape s, family<attention>::buffers b,
                          scratch& workspace) {
    return peers::cudnn_attention({s.batch, s.heads, s.length, s.head_size}, b.q, b.k, b.v, b.out,
                                  workspace);
  }
};
#endif
