#pragma once

// Needs no GPU. An overflow in a constant expression does not compile.

#include <climits>
#include <tourney/dispatch.cuh>

#include "kernels/attention/attention.cuh"
#include "kernels/attention/attention_bf16.cuh"
#include "kernels/attention_decode/attention_decode_bf16.cuh"
#include "kernels/fp8_attention/fp8_attention.cuh"
#include "kernels/fp8_attention/fp8_attention_gqa.cuh"
#include "kernels/gdn_fwd_h/gdn_fwd_h.cuh"
#include "kernels/gdn_fwd_h/gdn_fwd_h_large.cuh"
#include "kernels/grouped_gemm/grouped_gemm.cuh"
#include "kernels/grouped_gemm/grouped_gemm_nk_bf16.cuh"
#include "kernels/mamba2_chunk_scan/mamba2_chunk_scan.cuh"
#include "kernels/mamba2_chunk_scan/mamba2_chunk_scan_large_bf16.cuh"
#include "kernels/matmul/matmul.cuh"
#include "kernels/matmul/matmul_nk_bf16.cuh"
#include "kernels/matmul_split_k/matmul_split_k.cuh"
#include "kernels/rms_norm/rms_norm.cuh"
#include "kernels/rope/rope.cuh"
#include "kernels/softmax/softmax.cuh"
#include "kernels/swiglu/swiglu.cuh"
#include "programs/kernels/harness.cuh"

namespace limits {

using namespace harness;

/// How many shapes admit the default config, of those whose fields are each 64 or all but INT_MAX.
template <class Tag>
constexpr int admitted_corners() {
  constexpr std::size_t fields = tourney::detail::pattern_of<Tag>.dimensions();
  int admitted = 0;
  for (int corner = 0; corner < 1 << fields; ++corner) {
    tourney::detail::extents sides{};
    for (std::size_t at = 0; at < fields; ++at) sides[at] = corner >> at & 1 ? INT_MAX - 15 : 64;
    admitted +=
        tourney::detail::tables<Tag>::admits({tourney::detail::shape_of<Tag>(sides), {}, {}});
  }
  return admitted;
}

template <class Tag, int Count>
constexpr bool admits_corners = admitted_corners<Tag>() == Count;

static_assert(admits_corners<attention, 1> && admits_corners<fp8_attention, 1>);
static_assert(admits_corners<gdn_fwd_h, 1> && admits_corners<rope, 1>);
static_assert(admits_corners<softmax, 1> && admits_corners<rms_norm, 1>);
static_assert(admits_corners<swiglu, 3>);
// These leave k to `prepare`. Their defaults need more than 64 of it, or of the state.
static_assert(admits_corners<grouped_gemm, 2> && admits_corners<matmul_split_k, 0>);
static_assert(admits_corners<mamba2_chunk_scan, 0>);
static_assert(admits_corners<matmul, 8>);
static_assert(admits_corners<matmul_nk_bf16, 4> && admits_corners<grouped_gemm_nk_bf16, 4>);
// Their defaults take none of these shapes, but their rules must not overflow on them.
static_assert(admits_corners<attention_bf16, 0> && admits_corners<attention_decode_bf16, 0>);
static_assert(admits_corners<fp8_attention_gqa, 0> && admits_corners<gdn_fwd_h_large, 0>);
static_assert(admits_corners<mamba2_chunk_scan_large_bf16, 0>);

inline void run() {
  expect(refusal_of([] { hopper::require_addressable("k", 1 << 30); }).empty(), "k may be 2^30");
  expect(refusal_of([] {
           hopper::require_addressable("k", INT_MAX - 7);
         }).starts_with("k is 2147483640"),
         "a k that tiles would overflow is refused");
  expect(family<matmul>::is_empty({0, 8, 8}) && !family<matmul>::is_empty({8, 0, 8}) &&
             !family<grouped_gemm>::is_empty({2, 8, 0}) &&
             !family<rope>::is_empty({1, 2, 0, 8, 16}) &&
             !family<mamba2_chunk_scan>::is_empty({1, 1, 8, 0}),
         "a shape is empty only if its outputs are");
}

}  // namespace limits
