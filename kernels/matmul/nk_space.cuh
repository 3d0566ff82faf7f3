#pragma once

#include <tourney/family.cuh>

#include "kernels/matmul/tiling.cuh"

namespace matmul_kernel {

/// The knobs and rules of the persistent kernel where B is [n][k], and a family's own `parts`.
template <class... Parts>
constexpr auto nk_space(Parts... parts) {
  using tourney::knob;
  using tourney::knob_range;
  using tourney::rule;
  return tourney::space{
      knob_range<&variant::tile_m, 16, 256, 16>{"rows of C in a block's tile"},
      knob_range<&variant::tile_n, 16, 256, 16>{"columns of C in a block's tile"},
      knob<&variant::tile_k, 64, 128, 256, 512>{"depth of one pipeline stage"},
      knob_range<&variant::consumers, 1, 4>{
          "warpgroups that multiply; they divide the tile's rows, or with swap its columns"},
      knob<&variant::defer_store, false, true>{
          "keep a finished tile in registers, and store it during the next tile's first steps"},
      knob<&variant::swap, false, true>{
          "give B the side of wgmma that comes in multiples of 64, so that few rows waste nothing"},
      knob_range<&options::stages, 2, max_stages>{"stages in the shared-memory ring"},
      knob<&options::cluster_m, 1, 2, 4>{"blocks of a cluster along m, which share loads of B"},
      knob<&options::cluster_n, 1, 2, 4>{"blocks of a cluster along n, which share loads of A"},
      knob<&options::band, 1, 2, 4, 8, 16, 32>{
          "rows of clusters that tile order covers column by column"},
      knob<&options::evict_b, false, true>{
          "let L2 drop B first, which suits a B that is read once"},
      knob<&options::wide_fetch, false, true>{"fetch B from DRAM 256 bytes at a time, not 128"},
      parts...,
      rule{"tile_m, or with swap tile_n, is a multiple of 64 * consumers",
           [](variant v) { return height(v) % (slab_rows * v.consumers) == 0; }},
      rule{"tile_m * tile_n / (128 * consumers) accumulators, and half as many again with "
           "defer_store, are at most 215, 192, 88 or 56 for 1 to 4 consumers",
           [](variant v) { return fits_registers(v); }},
      rule{"2 * (tile_m + tile_n) * tile_k * 2 + consumers * 16384 <= 231424 bytes",
           [](variant v) { return shared_bytes(v, 2) <= max_shared_bytes; }},
      rule{"stages * (tile_m + tile_n) * tile_k * 2 + consumers * 16384 <= 231424 bytes",
           [](variant v, options o) { return shared_bytes(v, o.stages) <= max_shared_bytes; }},
      rule{"tile_m / cluster_n and tile_n / cluster_m are multiples of 8",
           [](variant v, options o) {
             return v.tile_m % (8 * o.cluster_n) == 0 && v.tile_n % (8 * o.cluster_m) == 0;
           }}};
}

}  // namespace matmul_kernel
