#pragma once

// `matmul` with every value that its kernel can take, for a study that compiles on demand.

#include <tourney/family.cuh>

#include "kernels/matmul/matmul.cuh"

struct matmul_wide;

template <>
struct tourney::family<matmul_wide> : tourney::family<matmul> {
  static constexpr tourney::about about{.id = "matmul_wide-{m}x{k}x{n}",
                                        .summary = family<matmul>::about.summary,
                                        .types = "fp16",
                                        .source = matmul_kernel::dense_source,
                                        .oldest_sm = 90,
                                        .newest_sm = 90};

  static constexpr tourney::space space{
      knob_range<&variant::tile_m, 64, 512, 64>{"rows of C in a block's tile"},
      knob_range<&variant::tile_n, 64, 256, 64>{"columns of C in a block's tile"},
      knob_range<&variant::tile_k, 64, 256, 64>{"depth of one pipeline stage"},
      knob_range<&variant::consumers, 1, 6>{
          "warpgroups that multiply; they divide the tile's rows"},
      knob<&variant::defer_store, false, true>{
          "keep a finished tile in registers, and store it during the next tile's first steps"},
      knob_range<&options::stages, 2, matmul_kernel::max_stages>{
          "stages in the shared-memory ring"},
      knob<&options::cluster_m, 1, 2, 4, 8, 16>{
          "blocks of a cluster along m, which share loads of B"},
      knob<&options::cluster_n, 1, 2>{"blocks of a cluster along n, which share loads of A"},
      knob_range<&options::band, 1, 128>{
          "rows of clusters that tile order covers column by column"},
      knob<&options::prefetch, false, true>{"prefetch the start of A and B into L2 during setup"},
      rule{"k and n are multiples of 8", [](shape s) { return s.k % 8 == 0 && s.n % 8 == 0; }},
      rule{"tile_m is a multiple of 64 * consumers",
           [](variant v) { return v.tile_m % (64 * v.consumers) == 0; }},
      rule{"tile_m * tile_n / (128 * consumers) accumulators, and half as many again with "
           "defer_store, are at most 223, 200, 96, 64, 48 or 40 for 1 to 6 consumers",
           [](variant v) { return tile_registers(v) + 32 <= register_limit(v); }},
      rule{"2 * (tile_m + tile_n) * tile_k * 2 + consumers * 16384 <= 231424 bytes",
           [](variant v) { return shared_bytes(v, 2) <= hopper::max_shared_bytes; }},
      rule{"stages * (tile_m + tile_n) * tile_k * 2 + consumers * 16384 <= 231424 bytes",
           [](variant v, options o) {
             return shared_bytes(v, o.stages) <= hopper::max_shared_bytes;
           }},
      rule{"cluster_m * cluster_n <= 16",
           [](options o) { return o.cluster_m * o.cluster_n <= 16; }},
      rule{"tile_m / cluster_n <= 256, and tile_k / cluster_m is a multiple of 8",
           [](variant v, options o) {
             return v.tile_m <= 256 * o.cluster_n && v.tile_k % (8 * o.cluster_m) == 0;
           }},
      rule{"band <= ceil(m / (tile_m * cluster_m)), all the rows of clusters",
           [](shape s, variant v, options o) {
             return o.band <= ceil_div(s.m, v.tile_m * o.cluster_m);
           }}};
};
