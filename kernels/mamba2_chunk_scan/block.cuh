#pragma once

// The knobs of mamba2_chunk_scan, and what a block holds.

#include <tourney/family.cuh>

#include "kernels/hopper/ring.cuh"
#include "kernels/hopper/tma.cuh"
#include "kernels/hopper/warps.cuh"
#include "kernels/mamba2_chunk_scan/tiles.cuh"

TOURNEY_EMBED_SOURCE(mamba2_chunk_scan_block_source);

namespace mamba2_chunk_scan_kernel {

enum class prefetching { none, common, all };

struct variant {
  int rows = 128;
  bool state_first = false;
  bool tma_store = true;
};

struct options {
  int block_heads = 1;
  int cluster = 1;
  int slots = 4;
  prefetching prefetch = prefetching::none;
  bool wide_fetch = false;
  bool evict_first = false;
};

inline constexpr int chunk = 128;
inline constexpr int head_size = side;
inline constexpr int max_block_heads = 4;
inline constexpr int max_slots = 12;
inline constexpr int max_depth = 12;  // Tiles along the state.

template <class T>
struct arguments {
  int steps, heads, state_size, chunks, depth;
  options chosen;
  gate_of<T> const *dt, *da;
  T const* d;
  T* out;
  T const *cb, *x, *c, *prev;
};

struct maps {
  CUtensorMap cb, x, c, prev, out;
};

/// The start of shared memory. The tiles follow: output, cb, C, and the ring's slots.
template <class T>
struct alignas(1024) storage {
  float da[max_block_heads][chunk];  ///< Times log2(e).
  gate_pair_of<T> dt[max_block_heads][chunk / 2];
  T d[max_block_heads];
  ring<max_slots> stream;
  mbarrier cb_full, c_full[max_depth];
};

template <class T>
constexpr int shared_bytes(int rows, int depth, int slots) {
  int const groups = rows / side;
  return sizeof(storage<T>) + (groups + (groups + 1) + groups * depth + slots) * tile_bytes;
}

template <variant V, class T>
struct block {
  using element = T;
  static constexpr int groups = V.rows / side;
  static constexpr int threads = groups * warpgroup_threads + warp_threads;
  static constexpr int per_chunk = chunk / V.rows;
  static constexpr bool state_first = V.state_first;
  static constexpr bool stores_by_tma = V.tma_store;

  arguments<T> const& args;
  maps const& map;
  storage<T>& shared = dynamic_shared<storage<T>>();
  int first_head = blockIdx.x * args.chosen.block_heads;
  int at_chunk = blockIdx.y / per_chunk;
  int top = blockIdx.y % per_chunk;  ///< The first row of tiles in the chunk.
  int batch = blockIdx.z;

  __device__ char* tile(int index) const {
    return reinterpret_cast<char*>(&shared + 1) + index * tile_bytes;
  }
  __device__ char* out_tile(int group) const { return tile(group); }
  __device__ char* cb_tile(int group, int column) const { return tile(groups + group + column); }
  __device__ char* c_tile(int group, int k) const {
    return tile(2 * groups + 1 + k * groups + group);
  }
  __device__ char* slot(ring_cursor at) const { return c_tile(at.stage, args.depth); }
  __device__ int chunk_index() const { return batch * args.chunks + at_chunk; }
};

}  // namespace mamba2_chunk_scan_kernel
