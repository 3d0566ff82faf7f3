#pragma once

// Where a search of the persistent product starts, if B is [n][k].

#include <algorithm>
#include <bit>
#include <cmath>
#include <optional>
#include <tourney/family.cuh>
#include <utility>
#include <vector>

#include "kernels/matmul/tiling.cuh"

namespace matmul_kernel {

/// `products` results of m × n, on `multiprocessors`.
struct work_to_tile {
  int products, m, n;
  int multiprocessors;
};

constexpr int most_stages(variant v) {
  return std::min(max_stages, (max_shared_bytes - shared_bytes(v, 0)) / stage_bytes(v));
}

/// The usual way to compute such a tile, if there is one.
inline std::optional<variant> variant_for(int tile_m, int tile_n, bool swap) {
  constexpr int enough_stages = 4;
  variant v{.tile_m = tile_m, .tile_n = tile_n, .swap = swap};
  if (height(v) % slab_rows != 0) return std::nullopt;
  v.consumers = height(v) % (2 * slab_rows) == 0 ? 2 : height(v) / slab_rows;
  if (!fits_registers(v)) return std::nullopt;
  for (variant deeper = v; deeper.tile_k <= 256 && most_stages(deeper) >= enough_stages;
       deeper.tile_k *= 2)
    v = deeper;
  variant deferring = v;
  deferring.defer_store = true;
  return std::min(tile_m, tile_n) > slab_rows && fits_registers(deferring) ? deferring : v;
}

/// An SM's cycles for each element of k: those of its tensor cores or of its loads, whichever are
/// more, and a little of the loads in any case.
inline double cycles_of(variant v, work_to_tile work) {
  using tourney::ceil_div;
  constexpr double products_a_cycle = 2048;
  constexpr double elements_a_cycle = 24;
  constexpr double many_waves = 3;  // Past these, the last is split or costs little.
  double const waves = 1.0 * work.products * ceil_div(work.m, v.tile_m) *
                       ceil_div(work.n, v.tile_n) / work.multiprocessors;
  double const loading = (v.tile_m + v.tile_n) / elements_a_cycle;
  return (waves > many_waves ? waves : std::ceil(waves)) *
         (std::max(v.tile_m * v.tile_n / products_a_cycle, loading) + loading / 8);
}

inline options options_for(variant v, work_to_tile work, bool paired) {
  constexpr int band_rows = 2048;
  int const tile_rows = tourney::ceil_div(work.m, v.tile_m);
  options o{.stages = most_stages(v), .cluster_m = 1, .prefetch = true, .splits = 16};
  if (paired) (tile_rows > 1 ? o.cluster_m : o.cluster_n) = 2;
  o.band = std::min({32U, std::bit_floor(unsigned(band_rows / (v.tile_m * o.cluster_m))),
                     std::bit_ceil(unsigned(tourney::ceil_div(tile_rows, o.cluster_m)))});
  o.evict_b = tile_rows == 1;
  o.stagger = tile_rows == 1 && !paired ? 1 : 0;
  return o;
}

/// The tiles that take fewest cycles, each with and without pairs of blocks that share loads.
inline std::vector<std::pair<variant, options>> guess_tiles(work_to_tile work) {
  constexpr std::size_t most_tiles = 6;
  bool const few_rows = work.m <= slab_rows;
  std::vector<variant> tiles;
  for (int tile_m = 16; tile_m <= 256 && tile_m - 16 < work.m + (few_rows ? 0 : 48); tile_m += 16) {
    for (int tile_n = 16; tile_n <= 256; tile_n += 16) {
      auto v = variant_for(tile_m, tile_n, few_rows);
      if (!v) v = variant_for(tile_m, tile_n, !few_rows);
      if (v) tiles.push_back(*v);
    }
  }
  std::stable_sort(tiles.begin(), tiles.end(),
                   [&](variant a, variant b) { return cycles_of(a, work) < cycles_of(b, work); });
  tiles.resize(std::min(tiles.size(), most_tiles));
  std::vector<std::pair<variant, options>> guesses;
  for (bool const paired : {false, true}) {
    for (variant const v : tiles) guesses.emplace_back(v, options_for(v, work, paired));
  }
  return guesses;
}

}  // namespace matmul_kernel
