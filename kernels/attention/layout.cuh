#pragma once

// The knobs of `attend`, and what they make of registers, shared memory and a block's work.

#include <tourney/family.cuh>

#include "kernels/attention/totals.cuh"
#include "kernels/hopper/cluster.cuh"
#include "kernels/hopper/ring.cuh"
#include "kernels/hopper/tma.cuh"

TOURNEY_EMBED_SOURCE(attention_layout_source);

namespace attention_kernel {

struct variant {
  int warpgroups = 2;
  int tile_keys = 128;
  bool lookahead = false;
  bool q_in_registers = true;
  bool tensor_sums = true;     ///< Always true for fp8.
  int polynomial_eighths = 0;  ///< fp16 only.
  bool linear_exp2 = true;     ///< fp8 only.
};

struct options {
  int block_tiles = 2;
  int key_splits = 1;
  int stages = 3;
  int cluster = 1;  ///< Always 1 for fp16.
  bool take_turns = true;
};

inline constexpr int tile_width = 64;  ///< TMA pads smaller heads with zeros.
inline constexpr int max_warpgroups = 4;
inline constexpr int max_stages = 6;

constexpr int consumer_registers(variant v) {
  return v.warpgroups == 2 ? 240 : v.warpgroups == 3 ? 160 : 112;
}

/// The registers in which a consumer thread holds scores, weights, output and queries. ptxas keeps
/// these out of 26 of the registers that the thread has.
template <class T>
constexpr int fragment_registers(variant v) {
  constexpr int bytes = sizeof(T);
  return v.tile_keys / 2 * (v.lookahead ? 2 : 1) + v.tile_keys * bytes / 8 +
         (v.tensor_sums ? 36 : 32) + (v.q_in_registers ? 8 * bytes : 0);
}

/// fp8 V lies in panels of this many keys by 72 rows: 64 from TMA, then 8 rows of ones.
constexpr int panel_keys(variant v) { return v.tile_keys % 128 == 0 ? 128 : 64; }

/// It also stages the output.
using stash = warp_stash<tile_width>;

/// K and V fill a stage separately, so that scores need not wait for V, and leave it together.
struct split_barriers {
  hopper::ring<max_stages> keys;
  hopper::mbarrier values[max_stages];
};

struct alignas(1024) barriers {
  split_barriers splits[max_warpgroups];
  hopper::mbarrier queries[max_warpgroups];
};

/// Offsets in shared memory, which starts with the barriers and the stashes.
struct shared_layout {
  int queries;
  int stages;  ///< Each split has `split_bytes` of them.
  int split_bytes;
  int ones;  ///< fp16 only: one panel serves all stages.
  int total;
};

template <class T>
constexpr int stage_bytes(variant v) {
  return v.tile_keys * (2 * tile_width * sizeof(T) + (sizeof(T) == 1 ? 8 : 0));
}

template <class T>
constexpr shared_layout lay_out(variant v, options o) {
  constexpr int row_bytes = tile_width * sizeof(T);
  shared_layout at{};
  at.queries = sizeof(barriers) + v.warpgroups * warpgroup_warps * sizeof(stash);
  at.stages = at.queries + v.warpgroups / o.key_splits * tile_queries * row_bytes;
  at.split_bytes = o.stages * stage_bytes<T>(v);
  at.ones = at.stages + o.key_splits * at.split_bytes;
  at.total = at.ones + (sizeof(T) == 2 && v.tensor_sums ? 16 * row_bytes : 0);
  return at;
}

/// A block takes its query tiles in passes over the keys. In a pass, each group of `key_splits`
/// warpgroups takes one query tile, and each split has its own key tiles and ring of stages.
struct arguments {
  enum { q, k, v };
  CUtensorMap maps[3];
  void* out;
  int length;
  int head_size;
  float scale;  ///< From a score to an exponent: unit · log₂(e) ÷ √D
  options chosen;
  shared_layout layout;
  int groups;       ///< warpgroups ÷ key_splits
  int split_tiles;  ///< Key tiles in each of the first `longer_splits`. Others have one fewer.
  int longer_splits;
};

template <class T, variant V>
struct tiling : tile_format<T, V.tile_keys, tile_width, V.linear_exp2> {
  static constexpr variant knobs = V;
  static constexpr bool tensor_sums = V.tensor_sums;
  static constexpr int polynomial_eighths = V.polynomial_eighths;
  static constexpr int threads = (V.warpgroups + 1) * hopper::warpgroup_threads;
  static constexpr int row_bytes = tile_width * sizeof(T);
  static constexpr int query_bytes = tile_queries * row_bytes;
  static constexpr int key_bytes = V.tile_keys * row_bytes;
  static constexpr int stage_bytes = attention_kernel::stage_bytes<T>(V);
  static constexpr int panel = panel_keys(V);
  static constexpr int panel_bytes = (tile_width + 8) * panel;
};

/// One split's share of a block's work.
template <class Tiling>
struct assignment {
  int first_tile;     ///< The block's first query tile,
  int tiles;          ///< and how many it has: none if the block only fills up a cluster.
  int cluster_tiles;  ///< The most of any block in the cluster: they all make the same passes.
  int first_key;      ///< Keys are walked backwards, so that only the first tile can be ragged.
  int key_tiles;
  int first_stage;

  __device__ __forceinline__ assignment(arguments const& args, int split) {
    int const block_tiles = args.chosen.block_tiles;
    first_tile = blockIdx.x * block_tiles;
    int const left = (args.length - 1U) / tile_queries + 1 - first_tile;
    tiles = min(block_tiles, left);
    cluster_tiles = min(block_tiles, left + hopper::cluster_rank() * block_tiles);
    first_key = ((args.length - 1U) / Tiling::keys - split) * Tiling::keys;
    key_tiles = args.split_tiles - (split >= args.longer_splits);
    first_stage = args.layout.stages + split * args.layout.split_bytes;
  }
};

}  // namespace attention_kernel
