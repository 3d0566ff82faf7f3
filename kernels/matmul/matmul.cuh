#pragma once

#include <tourney/family.cuh>

#include "kernels/matmul/dense.cuh"

struct matmul;

template <>
struct tourney::family<matmul> : matmul_kernel::dense<__half, hopper::layout::mn_major> {
  static constexpr tourney::about about{
      .id = "matmul-{m}x{k}x{n}",
      .summary = "C[m,n] = A[m,k] * B[k,n], all row-major, accumulated in fp32",
      .types = "fp16",
      .source = matmul_kernel::dense_source,
      .oldest_sm = 90,
      .newest_sm = 90};

  static constexpr tourney::space space{
      knob<&variant::tile_m, 64, 128, 256>{"rows of C in a block's tile"},
      knob<&variant::tile_n, 64, 128, 192, 256>{"columns of C in a block's tile"},
      knob<&variant::tile_k, 64, 128>{"depth of one pipeline stage"},
      knob<&variant::consumers, 1, 2>{"warpgroups that multiply; they divide the tile's rows"},
      knob<&variant::defer_store, false, true>{
          "keep a finished tile in registers, and store it during the next tile's first steps"},
      knob<&options::stages, 3, 4, 6, 8>{"stages in the shared-memory ring"},
      knob<&options::cluster_m, 1, 2>{"blocks of a cluster along m, which share loads of B"},
      knob<&options::cluster_n, 1, 2>{"blocks of a cluster along n, which share loads of A"},
      knob<&options::band, 1, 4, 8, 16>{"rows of clusters that tile order covers column by column"},
      knob<&options::prefetch, false, true>{"prefetch the start of A and B into L2 during setup"},
      rule{"k and n are multiples of 8", [](shape s) { return s.k % 8 == 0 && s.n % 8 == 0; }},
      rule{"tile_m / consumers is 64 or 128",
           [](variant v) { return v.tile_m == 64 * v.consumers || v.tile_m == 128 * v.consumers; }},
      rule{"tile_m * tile_n / (128 * consumers) <= 192 accumulators, or 128 with defer_store",
           [](variant v) { return accumulators(v) <= (v.defer_store ? 128 : 192); }},
      rule{"3 * (tile_m + tile_n) * tile_k * 2 + consumers * 16384 <= 231424 bytes",
           [](variant v) { return shared_bytes(v, 3) <= hopper::max_shared_bytes; }},
      rule{"stages * (tile_m + tile_n) * tile_k * 2 + consumers * 16384 <= 231424 bytes",
           [](variant v, options o) {
             return shared_bytes(v, o.stages) <= hopper::max_shared_bytes;
           }}};
};
