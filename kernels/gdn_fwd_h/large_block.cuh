#pragma once

// What a block of gdn_fwd_h_large holds, and the warps that move it to and from memory.

#include <tourney/family.cuh>

#include "kernels/gdn_fwd_h/state.cuh"
#include "kernels/hopper/bulk.cuh"
#include "kernels/hopper/cluster.cuh"
#include "kernels/hopper/ring.cuh"
#include "kernels/hopper/tma.cuh"

TOURNEY_EMBED_SOURCE(gdn_fwd_h_large_block_source);

namespace gdn_fwd_h_kernel::large {

struct variant {
  int warpgroups = 1;
};

struct options {
  int stages = 4;
  int staged_states = 2;
  int cluster = 2;
  int prefetch = 0;
  bool wide_fetch = false;
  bool evict_inputs = false;
  bool evict_states = false;
};

inline constexpr int piece = side;  // The steps in a stage.
inline constexpr int max_stages = 8;
inline constexpr int max_staged_states = 4;
inline constexpr int max_warpgroups = 2;

struct arguments {
  int heads, key_heads, steps, head_size, state_size, chunks, chunk_pieces;
  int head_blocks;  ///< The blocks that share a head's columns.
  options chosen;
  float const* g;
  bf16 const *k, *w, *u;
};

struct maps {
  CUtensorMap k, w, u, h;
};

/// The start of shared memory. The tiles follow: each warpgroup's staged states, then the stages.
struct alignas(1024) storage {
  float2 scales[max_stages][piece / 2];  ///< exp(g_last - g_t)
  float decays[max_stages];              ///< exp(g_last)
  ring<max_stages> inputs;
  ring<max_staged_states> states[max_warpgroups];
};

/// `panels` are the tiles along a head.
constexpr int shared_bytes(int warpgroups, int panels, options chosen) {
  return sizeof(storage) + state_bytes * (warpgroups * chosen.staged_states * panels +
                                          chosen.stages * (2 * panels + warpgroups));
}

template <int Warpgroups, int Panels>
struct block {
  static constexpr int warpgroups = Warpgroups;
  static constexpr int panels = Panels;
  static constexpr int threads = (Warpgroups + 1) * warpgroup_threads;
  static constexpr int stage_tiles = 2 * Panels + Warpgroups;

  arguments const& args;
  maps const& map;
  storage& shared = dynamic_shared<storage>();
  int head = blockIdx.x / args.head_blocks;
  int first_column = blockIdx.x % args.head_blocks * Warpgroups * side;
  int batch = blockIdx.y;

  /// Nothing depends on a sequence's last chunk, which may be partial.
  __device__ int pieces() const { return (args.chunks - 1) * args.chunk_pieces; }
  __device__ int first_step(int at_piece) const { return batch * args.steps + at_piece * piece; }

  __device__ char* tile(int index) const {
    return reinterpret_cast<char*>(&shared + 1) + index * state_bytes;
  }
  __device__ char* state_tile(ring_cursor at, int group, int panel) const {
    return tile((at.stage * Warpgroups + group) * Panels + panel);
  }
  __device__ char* w_tile(ring_cursor at, int panel) const {
    return tile(args.chosen.staged_states * Warpgroups * Panels + at.stage * stage_tiles + panel);
  }
  __device__ char* k_tile(ring_cursor at, int panel) const { return w_tile(at, Panels + panel); }
  __device__ char* u_tile(ring_cursor at, int group) const { return k_tile(at, Panels + group); }
};

/// The blocks of a sequence read the same rows at about the same time, so each asks for a part.
template <class Block>
__device__ __forceinline__ void prefetch_piece(Block const& at, int at_piece) {
  auto const& args = at.args;
  auto const prefetch = [&](bf16 const* tensor, int row_elements) {
    prefetch_part(tensor + std::size_t(at.first_step(at_piece)) * row_elements,
                  piece * row_elements * sizeof(bf16), blockIdx.x, gridDim.x);
  };
  prefetch(args.w, args.heads * args.head_size);
  prefetch(args.u, args.heads * args.state_size);
  prefetch(args.k, args.key_heads * args.head_size);
}

/// A cluster shares k, and its blocks of one head share w. Each sharer loads some rows for all.
template <class Block>
__device__ __forceinline__ void load_inputs(Block const& at) {
  auto const& args = at.args;
  auto const policy = make_policy(args.chosen.evict_inputs ? eviction::first : eviction::normal);
  int const rank = cluster_rank();
  int const key_head = at.head / (args.heads / args.key_heads);
  int const k_sharers = args.chosen.cluster;
  int const w_sharers = min(k_sharers, args.head_blocks);
  ring_cursor cursor{args.chosen.stages};
  int prefetched = cursor.stages;

#pragma unroll 1
  for (int i = 0; i < at.pieces(); ++i, cursor.advance()) {
    mbarrier& full = at.shared.inputs.acquire(cursor, Block::stage_tiles * state_bytes);
    auto const load_shared = [&](char* to, CUtensorMap const& map, int head, int sharers) {
      int const part = rank & (sharers - 1);
      int const row = part * piece / sharers;
#pragma unroll
      for (int panel = 0; panel < Block::panels; ++panel) {
        char* const rows = to + panel * state_bytes + row * row_bytes;
        int const box[]{panel * side, head, at.first_step(i) + row};
        if (sharers == 1) {
          tma_load(rows, map, box, full, policy);
        } else {
          tma_multicast(rows, map, box, full, ((1 << sharers) - 1) << (rank - part), policy);
        }
      }
    };
    load_shared(at.w_tile(cursor, 0), at.map.w, at.head, w_sharers);
#pragma unroll
    for (int group = 0; group < Block::warpgroups; ++group) {
      tma_load(at.u_tile(cursor, group), at.map.u,
               {at.first_column + group * side, at.head, at.first_step(i)}, full, policy);
    }
    load_shared(at.k_tile(cursor, 0), at.map.k, key_head, k_sharers);
    if (i + 1 < cursor.stages || args.chosen.prefetch == 0) continue;
#pragma unroll 1
    while (prefetched < min(i + 1 + args.chosen.prefetch, at.pieces())) {
      prefetch_piece(at, prefetched++);
    }
  }
}

/// One warp turns g into each stage's factors. It reads several pieces at once, since a load takes
/// longer than a piece.
template <class Block>
__device__ __forceinline__ void load_gates(Block const& at) {
  constexpr int batch_pieces = 4;
  auto const& args = at.args;
  int const lane = lane_index();
  auto const gate = [&](int step) { return __ldg(args.g + (step * args.heads + at.head)); };
  ring_cursor cursor{args.chosen.stages};

#pragma unroll 1
  for (int first = 0; first < at.pieces(); first += batch_pieces) {
    float2 own[batch_pieces];
    float last[batch_pieces];
#pragma unroll
    for (int j = 0; j < batch_pieces; ++j) {
      int const i = min(first + j, at.pieces() - 1);
      own[j] = {gate(at.first_step(i) + 2 * lane), gate(at.first_step(i) + 2 * lane + 1)};
      last[j] = gate(at.first_step(i | (args.chunk_pieces - 1)) + piece - 1);
    }
#pragma unroll
    for (int j = 0; j < batch_pieces; ++j, cursor.advance()) {
      if (first + j == at.pieces()) return;
      float2 const scales{__expf(last[j] - own[j].x), __expf(last[j] - own[j].y)};
      at.shared.inputs.empty[cursor.stage].wait(cursor.parity ^ 1);
      at.shared.scales[cursor.stage][lane] = scales;
      if (lane == 0) at.shared.decays[cursor.stage] = __expf(last[j]);
      __syncwarp();
      if (lane == 0) at.shared.inputs.full[cursor.stage].arrive();
    }
  }
}

/// One thread writes the states that warpgroup `group` stages.
template <class Block>
__device__ __forceinline__ void store_states(Block const& at, int group) {
  auto const& args = at.args;
  auto const policy = make_policy(args.chosen.evict_states ? eviction::first : eviction::normal);
  ring_cursor cursor{args.chosen.staged_states};
#pragma unroll 1
  for (int i = 0; i < args.chunks; ++i, cursor.advance()) {
    int const matrix = (at.batch * args.chunks + i) * args.heads + at.head;
    at.shared.states[group].wait_full(cursor);
#pragma unroll
    for (int panel = 0; panel < Block::panels; ++panel) {
      tma_store(at.state_tile(cursor, group, panel), at.map.h,
                {at.first_column + group * side, panel * side, matrix}, policy);
    }
    tma_store_commit();
    tma_store_wait<0>();
    at.shared.states[group].release(cursor);
  }
}

}  // namespace gdn_fwd_h_kernel::large
