#pragma once

// Every family that asks for less than 16 bytes somewhere runs on pointers that have no more.

#include "kernels/gdn_fwd_h/gdn_fwd_h.cuh"
#include "kernels/grouped_gemm/grouped_gemm.cuh"
#include "kernels/mamba2_chunk_scan/mamba2_chunk_scan.cuh"
#include "kernels/matmul_split_k/matmul_split_k.cuh"
#include "kernels/rms_norm/rms_norm.cuh"
#include "kernels/rope/rope.cuh"
#include "kernels/swiglu/swiglu.cuh"
#include "programs/kernels/harness.cuh"

namespace alignments {

using namespace harness;

template <class Tag, typename family<Tag>::variant Variant = usual<Tag>>
void try_least_alignments(typename family<Tag>::shape size, typename family<Tag>::options chosen) {
  memory roomy;
  auto const data = family<Tag>::declare(size, roomy);
  prepare<Tag, Variant>(size, chosen, data, roomy)(nullptr);

  memory tight;
  std::string claim = family<Tag>::about.id;
  auto const needs = family<Tag>::alignments(size, Variant, chosen, data);
  for (auto const& need : needs) {
    tight.offsets[need.name] = need.bytes;
    claim += std::string(" ") + need.name + ":" + std::to_string(need.bytes);
  }
  prepare<Tag, Variant>(size, chosen, family<Tag>::declare(size, tight), tight)(nullptr);
  bool const names_all = tight.offsets.size() == needs.size();
  expect(names_all && tight.results() == roomy.results(), claim);
}

inline void run() {
  try_least_alignments<gdn_fwd_h>({1, 2, 2000, 72}, {.prefetch = 1});
  try_least_alignments<grouped_gemm>({3, 50}, {.staged_store = false});
  try_least_alignments<grouped_gemm>({3, 50}, {.staged_store = true});
  try_least_alignments<mamba2_chunk_scan>({1, 2, 300, 72},
                                          {.prefetch = mamba2_chunk_scan_kernel::prefetching::all});
  try_least_alignments<matmul_split_k>({77, 5000, 72}, {});
  try_least_alignments<rms_norm>({37, 1001}, {});
  try_least_alignments<rms_norm>({37, 1004}, {});
  try_least_alignments<rope, rope_kernel::variant{.pack_bytes = 4}>({2, 3, 1, 33, 20}, {});
  constexpr swiglu_kernel::variant narrow{.pack_bytes = 8};
  try_least_alignments<swiglu, narrow>({1001, 1001}, {});
  try_least_alignments<swiglu, narrow>({1001, 1001}, {.read_ahead_kib = 1024});
}

}  // namespace alignments
