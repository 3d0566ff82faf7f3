#pragma once

// The knobs of the persistent kernel, and what they make of registers and shared memory.

#include <tourney/family.cuh>

#include "kernels/attention/totals.cuh"
#include "kernels/hopper/ring.cuh"
#include "kernels/hopper/tma.cuh"

TOURNEY_EMBED_SOURCE(persistent_attention_layout_source);

namespace attention_kernel::persistent {

struct kernel_knobs {
  int width;  ///< TMA pads smaller heads with zeros.
  int warpgroups;
  int tile_keys;  ///< A multiple of 64, so that the diagonal of 64 queries lies in one tile.
  bool q_in_registers;
  bool chain_items;
  bool packed_sums = false;  ///< 16-bit types only. fp8 sums its weights on the tensor cores.
  bool linear_exp2 = false;  ///< fp8 only.
};

/// What is chosen at launch.
struct pipeline {
  int key_stages;
  int value_stages;
  int cluster = 1;
  bool take_turns = false;
  hopper::eviction of_queries = hopper::eviction::normal;  ///< And of the output.
  hopper::eviction of_keys = hopper::eviction::normal;     ///< And of the values.
};

inline constexpr int most_warpgroups = 4;
inline constexpr int most_stages = 8;

/// An item's output is staged where its queries were, while the next item's are in the other.
inline constexpr int query_buffers = 2;

/// A warpgroup's part of an item. After the last item comes one without any tiles.
struct alignas(16) share {
  int skipped;  ///< Key tiles at the start that only other warpgroups need.
  int tiles;
  int visible;    ///< The keys of its first tile that its first query sees.
  int split;      ///< Which part of the keys, if the `Work` splits them.
  int head, row;  ///< Of the first query, as the tensor maps count.
  int finishes;   ///< Whether it was the last of the splits to end.
};

struct alignas(1024) control {
  hopper::ring<most_stages> keys, values;
  hopper::ring<query_buffers> queries;
  share shares[query_buffers][most_warpgroups];
};

/// The widest swizzled row that divides a longer one into panels.
constexpr int panel_row_bytes(int bytes) {
  return bytes % 128 == 0 ? 128 : bytes % 64 == 0 ? 64 : 32;
}

/// fp8 V is transposed, and each of its panels ends in eight rows of ones.
template <class T>
constexpr int value_stage_bytes(kernel_knobs v) {
  return v.tile_keys * (sizeof(T) == 1 ? v.width + 8 : v.width * 2);
}

/// Offsets in shared memory, which starts with the `control` and the queries.
struct shared_layout {
  int keys;
  int values;
  int stashes;  ///< fp8 only.
  int total;
};

template <class T>
constexpr shared_layout lay_out(kernel_knobs v, int key_stages, int value_stages) {
  int const row_bytes = v.width * sizeof(T);
  int const stash_bytes = (v.width / 8 + 1) * hopper::warp_threads * sizeof(float4);
  shared_layout at{};
  at.keys = sizeof(control) + query_buffers * v.warpgroups * tile_queries * row_bytes;
  at.values = at.keys + key_stages * v.tile_keys * row_bytes;
  at.stashes = at.values + value_stages * value_stage_bytes<T>(v);
  at.total = at.stashes + (sizeof(T) == 1 ? v.warpgroups * warpgroup_warps * stash_bytes : 0);
  return at;
}

template <class T>
constexpr bool fits_shared(kernel_knobs v, int key_stages, int value_stages) {
  return lay_out<T>(v, key_stages, value_stages).total <= hopper::max_shared_bytes;
}

/// The registers in which a consumer thread holds scores, weights, output and queries.
template <class T>
constexpr int fragment_registers(kernel_knobs v) {
  constexpr int bytes = sizeof(T);
  return v.tile_keys / 2 + v.tile_keys * bytes / 8 + v.width / 2 + (bytes == 1 ? 4 : 0) +
         (v.q_in_registers ? v.width * bytes / 8 : 0);
}

/// A block of one consumer takes half an SM's registers, so that two can share it.
constexpr int register_sharers(kernel_knobs v) { return v.warpgroups == 1 ? 2 : 1; }

constexpr int producer_registers(kernel_knobs v) { return v.warpgroups <= 2 ? 24 : 32; }

constexpr int consumer_registers(kernel_knobs v) {
  return v.warpgroups == 1 ? 232 : v.warpgroups == 2 ? 240 : v.warpgroups == 3 ? 160 : 112;
}

/// ptxas needs 32 registers beside the fragments. It also holds each product to the registers that
/// a thread has at launch, of which a block of one consumer has 128.
template <class T>
constexpr bool fits_registers(kernel_knobs v) {
  return fragment_registers<T>(v) + 32 <= consumer_registers(v) &&
         (v.warpgroups > 1 || v.tile_keys <= 192);
}

template <class T, kernel_knobs V>
struct tiling : tile_format<T, V.tile_keys, V.width, V.linear_exp2> {
  static constexpr kernel_knobs knobs = V;
  static constexpr bool tensor_sums = sizeof(T) == 1;
  static constexpr int polynomial_eighths = 0;
  static constexpr int threads = (V.warpgroups + 1) * hopper::warpgroup_threads;

  // Q, K, the output and 16-bit V lie in panels along the head.
  static constexpr int row_bytes = panel_row_bytes(V.width * sizeof(T));
  static constexpr int panels = V.width * sizeof(T) / row_bytes;
  static constexpr int panel_columns = V.width / panels;
  static constexpr int query_bytes = tile_queries * V.width * sizeof(T);
  static constexpr int key_bytes = V.tile_keys * V.width * sizeof(T);

  // fp8 V lies in panels along the keys.
  static constexpr int panel_keys = panel_row_bytes(V.tile_keys);
  static constexpr int value_panels = sizeof(T) == 1 ? V.tile_keys / panel_keys : panels;
  static constexpr int value_bytes = value_stage_bytes<T>(V);

  /// Where byte `column` of a tile's first row lies.
  static constexpr int panel_offset(int rows, int column) {
    return column / row_bytes * rows * row_bytes + column % row_bytes;
  }

  static constexpr int queries_at(int buffer, int warpgroup) {
    return sizeof(control) + (buffer * V.warpgroups + warpgroup) * query_bytes;
  }
};

struct arguments {
  CUtensorMap queries, keys, values, out;
  shared_layout layout;
  pipeline chosen;
  float scale;  ///< From a score to an exponent: unit · log₂(e) ÷ √D
  bool causal;
};

}  // namespace attention_kernel::persistent
