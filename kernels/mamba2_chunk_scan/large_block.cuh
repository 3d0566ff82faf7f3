#pragma once

// What a block of mamba2_chunk_scan_large holds, and the warps that load it.

#include <tourney/family.cuh>

#include "kernels/hopper/ring.cuh"
#include "kernels/hopper/tma.cuh"
#include "kernels/hopper/warps.cuh"
#include "kernels/mamba2_chunk_scan/tiles.cuh"

TOURNEY_EMBED_SOURCE(mamba2_chunk_scan_large_block_source);

namespace mamba2_chunk_scan_kernel::large {

struct variant {
  int staged_tiles = 2;
};

struct options {
  int team = 4;
  int x_stages = 2;
  int prev_stages = 2;
  bool wide_fetch = false;
  bool evict_inputs = true;
  bool evict_output = false;
};

inline constexpr int consumers = 2;  // Warpgroups.
inline constexpr int max_tiles = 4;  // Along a chunk.
inline constexpr int max_stages = 6;
inline constexpr int gate_warps = 2;
inline constexpr int gate_slots = 2 * gate_warps;  // So that a slot is always one warp's.

/// A slice is 64 columns of a head. In a round, each block of a team takes one, side by side.
template <class T>
struct arguments {
  int heads, groups, chunks;
  int depth;  ///< Tiles along the state.
  int head_slices;
  int rounds;  ///< For the heads of one group, in one chunk.
  int all_rounds;
  options chosen;
  gate_of<T> const *dt, *da;
  T const* d;
};

struct maps {
  CUtensorMap cb, x, c, prev, out;
};

/// Numbers the tiles below the diagonal.
constexpr int below_diagonal(int row, int column) { return row * (row - 1) / 2 + column; }

/// One head's gates in one chunk. dA is times log2(e). A row of tiles has a pivot: dA at the step
/// before it.
struct gates {
  float4 pairs[max_tiles * side / 2];  ///< dA of two steps, then their dt.
  /// exp(pivot - dA_s)·dt_s for each tile below the diagonal, rounded and in fragments' order.
  uint4 columns[below_diagonal(max_tiles, 0)][side / 8];
  std::uint32_t d;  ///< Twice.

  __device__ float da(int step) const {
    return reinterpret_cast<float const*>(pairs)[step / 2 * 4 + step % 2];
  }
};

/// The start of shared memory. The tiles follow: output, C, and the stages of x and of prev.
struct alignas(1024) storage {
  gates of_head[gate_slots];
  ring<gate_slots> gate;
  ring<max_stages> x, prev;
  mbarrier c_full[consumers];
};

constexpr int shared_bytes(int tiles, int depth, variant v, options o) {
  return sizeof(storage) + tile_bytes * (consumers * v.staged_tiles + tiles * (depth + o.x_stages) +
                                         depth * o.prev_stages);
}

/// A block's slices that share cb and C. They are `team` apart.
struct run {
  int batch, at_chunk, group;
  int first_slice, end_slice;
};

template <class T, int Chunk, int StagedTiles>
struct block {
  using element = T;
  static constexpr int chunk = Chunk;
  static constexpr int tiles = Chunk / side;
  static constexpr int staged_tiles = StagedTiles;
  static constexpr int threads = (consumers + 1) * warpgroup_threads;

  arguments<T> const& args;
  maps const& map;
  storage& shared = dynamic_shared<storage>();

  __device__ char* tile(int index) const {
    return reinterpret_cast<char*>(&shared + 1) + index * tile_bytes;
  }
  __device__ char* out_tile(int consumer, int turn) const {
    return tile(turn * consumers + consumer);
  }
  __device__ char* c_tile(int row, int k) const {
    return tile(consumers * StagedTiles + k * tiles + row);
  }
  __device__ char* x_tile(int stage, int row) const { return c_tile(row, args.depth + stage); }
  __device__ char* prev_tile(int stage, int k) const {
    return x_tile(args.chosen.x_stages, stage * args.depth + k);
  }
  __device__ int chunk_index(run const& r) const { return r.batch * args.chunks + r.at_chunk; }

  /// The teams take equal, consecutive shares of all rounds.
  template <class Body>
  __device__ __forceinline__ void for_each_run(Body body) const {
    int const size = args.chosen.team;
    int const team = blockIdx.x / size, teams = gridDim.x / size;
    int const share = args.all_rounds / teams, extra = args.all_rounds % teams;
    int next = team * share + min(team, extra);
    int const end = next + share + (team < extra);
#pragma unroll 1
    while (next < end) {
      int const unit = next / args.rounds, round = next % args.rounds;
      int const count = min(args.rounds - round, end - next);
      int const group = unit % args.groups, index = unit / args.groups;
      int const first = (group * args.rounds + round) * size + blockIdx.x % size;
      body(run{index / args.chunks, index % args.chunks, group, first, first + count * size});
      next += count;
    }
  }

  __device__ cache_policy input_policy() const {
    return make_policy(args.chosen.evict_inputs ? eviction::first : eviction::normal);
  }
};

/// cb passes through the stages of x on its way to registers, a row of tiles at a time.
template <class Block>
__device__ __forceinline__ void load_cb_and_x(Block const& at) {
  auto const policy = at.input_policy();
  ring_cursor cursor{at.args.chosen.x_stages};
  at.for_each_run([&](run const& r) {
#pragma unroll 1
    for (int row = 0; row < Block::tiles; ++row, cursor.advance()) {
      mbarrier& full = at.shared.x.acquire(cursor, (row + 1) * tile_bytes);
#pragma unroll 1
      for (int column = 0; column <= row; ++column) {
        tma_load(at.x_tile(cursor.stage, column), at.map.cb,
                 {column * side, row * side, at.chunk_index(r) * at.args.groups + r.group}, full);
      }
    }
#pragma unroll 1
    for (int slice = r.first_slice; slice < r.end_slice; slice += at.args.chosen.team) {
      tma_load(at.x_tile(cursor.stage, 0), at.map.x,
               {slice * side, r.at_chunk * Block::chunk, r.batch},
               at.shared.x.acquire(cursor, Block::tiles * tile_bytes), policy);
      cursor.advance();
    }
  });
}

template <class Block>
__device__ __forceinline__ void load_prev(Block const& at) {
  auto const policy = at.input_policy();
  ring_cursor cursor{at.args.chosen.prev_stages};
  at.for_each_run([&](run const& r) {
#pragma unroll 1
    for (int slice = r.first_slice; slice < r.end_slice; slice += at.args.chosen.team) {
      mbarrier& full = at.shared.prev.acquire(cursor, at.args.depth * tile_bytes);
#pragma unroll 1
      for (int k = 0; k < at.args.depth; ++k) {
        tma_load(at.prev_tile(cursor.stage, k), at.map.prev,
                 {k * side, slice * side, at.chunk_index(r)}, full, policy);
      }
      cursor.advance();
    }
  });
}

/// A warp fills one slot. Each lane has two steps of every tile.
template <class Block>
__device__ __forceinline__ void fill_gates(Block const& at, run const& r, int head,
                                           ring_cursor cursor) {
  using T = typename Block::element;
  auto const& args = at.args;
  int const lane = lane_index();
  int const first = ((r.batch * args.heads + head) * args.chunks + r.at_chunk) * (Block::chunk / 2);
  auto const read = [&](gate_of<T> const* tensor, int tile) {
    return widen(
        __ldg(reinterpret_cast<gate_pair_of<T> const*>(tensor) + (first + lane) + tile * side / 2));
  };
  float4 own[Block::tiles];
#pragma unroll
  for (int tile = 0; tile < Block::tiles; ++tile) {
    float2 const da = read(args.da, tile), dt = read(args.dt, tile);
    own[tile] = {log2_e * da.x, log2_e * da.y, dt.x, dt.y};
  }
  T const d = __ldg(args.d + head);

  gates& slot = at.shared.of_head[cursor.stage];
  at.shared.gate.empty[cursor.stage].wait(cursor.parity ^ 1);
  if (lane == 0) slot.d = bits_as<std::uint32_t>(pair_of<T>{d, d});
#pragma unroll
  for (int row = 0; row < Block::tiles; ++row) slot.pairs[row * side / 2 + lane] = own[row];
#pragma unroll
  for (int row = 1; row < Block::tiles; ++row) {
    float const pivot = __shfl_sync(~0U, own[row - 1].y, warp_threads - 1);
#pragma unroll
    for (int column = 0; column < row; ++column) {
      float4 const from = own[column];
      auto* words = reinterpret_cast<std::uint32_t*>(slot.columns[below_diagonal(row, column)]);
      words[lane / 16 * 16 + lane % 4 * 4 + lane / 4 % 4] =
          pack<T>(fast_exp2(pivot - from.x) * from.z, fast_exp2(pivot - from.y) * from.w);
    }
  }
  __syncwarp();
  if (lane == 0) at.shared.gate.full[cursor.stage].arrive();
}

/// The warps take turns, since a load may take as long as a slice.
template <class Block>
__device__ __forceinline__ void load_gates(Block const& at, int turn) {
  ring_cursor cursor{gate_slots};
  at.for_each_run([&](run const& r) {
#pragma unroll 1
    for (int slice = r.first_slice; slice < r.end_slice; slice += at.args.chosen.team) {
      if (cursor.stage % gate_warps == turn) fill_gates(at, r, slice / at.args.head_slices, cursor);
      cursor.advance();
    }
  });
}

}  // namespace mamba2_chunk_scan_kernel::large
