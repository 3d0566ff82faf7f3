#pragma once

// softmax(Q·Kᵀ/√D)·V in one pass over the keys, for fp16 and e4m3.
//
// A block works on one head. Producer warps stream tiles of K and V into shared memory by TMA.
// Each consumer warpgroup owns a tile of 64 queries, and for each tile of keys computes the scores
// Q·Kᵀ by wgmma, turns them into weights in registers, and adds weights·V to its output by wgmma.
//
// At this head size the softmax takes as long as the products, so it does as little as it can.
// Weights are relative to a reference score that moves only when a tile's weights would overflow
// or fade, so the usual tile needs no row maximum, no shuffle and no rescaling. The reference moves
// down as well as up: the keys that follow a peak are too light for a weight's type, but together
// they can outweigh it. Totals made before a move are carried on in fp32.

#include <cmath>
#include <cstdint>
#include <tourney/family.cuh>
#include <type_traits>

#include "kernels/common/exp2.cuh"
#include "kernels/hopper/cluster.cuh"
#include "kernels/hopper/fragments.cuh"
#include "kernels/hopper/ring.cuh"
#include "kernels/hopper/tma.cuh"
#include "kernels/hopper/warps.cuh"
#include "kernels/hopper/wgmma.cuh"

TOURNEY_EMBED_SOURCE(attention_source);

namespace attention_kernel {

using common::fast_exp2;
using fp16 = __half;
using fp8 = __nv_fp8_e4m3;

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

inline constexpr int tile_queries = 64;
inline constexpr int tile_width = 64;  ///< TMA pads smaller heads with zeros.
inline constexpr int max_warpgroups = 4;
inline constexpr int max_stages = 6;
inline constexpr int warpgroup_warps = 4;
inline constexpr int warp_queries = tile_queries / warpgroup_warps;
inline constexpr int step_bytes = 32;  ///< Of the inner dimension, in one wgmma.

// ---- Resources ---------------------------------------------------------------------------------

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

/// A warp's room for a partial result: a column for each lane. It also stages the output.
struct stash {
  float4 out[tile_width / 8][hopper::warp_threads];
  float4 sums_and_offsets[hopper::warp_threads];
};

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
struct tiling {
  using element = T;
  static constexpr bool is_fp8 = std::is_same_v<T, fp8>;
  static constexpr variant knobs = V;
  static constexpr int keys = V.tile_keys;
  static constexpr int threads = (V.warpgroups + 1) * hopper::warpgroup_threads;
  static constexpr int row_bytes = tile_width * sizeof(T);
  static constexpr int query_bytes = tile_queries * row_bytes;
  static constexpr int key_bytes = keys * row_bytes;
  static constexpr int stage_bytes = attention_kernel::stage_bytes<T>(V);
  static constexpr int score_steps = row_bytes / step_bytes;
  static constexpr int value_steps = keys * sizeof(T) / step_bytes;
  static constexpr int panel = panel_keys(V);
  static constexpr int panel_bytes = (tile_width + 8) * panel;

  // A score becomes an exponent x, and its weight is 2^(x / unit) times a constant. Four threads
  // share a row of a tile, and each has a highest x, its peak. No peak may pass the ceiling, and
  // those under the floor are faint. A move puts the highest of the four at the anchor, or as much
  // higher as brings the lowest up to the footing.
  static constexpr bool linear = is_fp8 && V.linear_exp2;
  static constexpr float unit = linear ? 8 * 0x1p-24F : 1;
  static constexpr float ceiling = (linear ? 15.75F : is_fp8 ? 8.8F : 7) * unit;
  static constexpr float anchor = (linear ? 11.75F : is_fp8 ? 5 : 0) * unit;
  static constexpr float footing = (linear ? 10 : is_fp8 ? 3 : -8) * unit;
  static constexpr float floor = (linear ? 8 : is_fp8 ? 1 : -12) * unit;
  /// How far the reference may sink below its highest. Keys that are further down add nothing.
  static constexpr float deepest = 64 * unit;

  using scores = float[keys / 2];
  using weights = std::uint32_t[value_steps][4];
};

template <class T = char>
__device__ __forceinline__ T* shared_at(int offset) {
  return reinterpret_cast<T*>(&hopper::dynamic_shared<char>() + offset);
}

// ---- Softmax -----------------------------------------------------------------------------------

__device__ __forceinline__ __half2 as_halves(std::uint32_t word) {
  return reinterpret_cast<__half2&>(word);
}

__device__ __forceinline__ std::uint32_t as_word(__half2 halves) {
  return reinterpret_cast<std::uint32_t&>(halves);
}

/// 2^x for two x of at most 7, without the special function unit: a cubic in x − n, times 2^n.
__device__ __forceinline__ std::uint32_t exp2_polynomial(float low, float high) {
  auto const both = [](float value) { return __float2half2_rn(value); };
  constexpr float lift = 256;  // Moved from the cubic to 2^n, so that n reaches the subnormals.
  __half2 const x = __hmax2_nan(__floats2half2_rn(low, high), both(-23));
  __half2 const rounded =
      x + both(1024 + 23);  // Its low bits are the exponent field of lift · 2^n.
  __half2 const f = x - (rounded - both(1024 + 23));
  __half2 cubic = __hfma2(f, both(0.05501F / lift), both(0.24221F / lift));
  cubic = __hfma2(f, __hfma2(f, cubic, both(0.69328F / lift)), both(1 / lift));
  return as_word(cubic * as_halves((as_word(rounded) - 0x64006400U) << 10));
}

/// Rounds two exponents to whole multiples of 2^-24, none below zero. An e4m3 byte grows by 8 with
/// each doubling, so such a number, read as e4m3, is 2^x interpolated between powers of two
/// (Schraudolph, 1999). That holds only for e4m3's normal numbers: see `bend_subnormals`.
__device__ __forceinline__ std::uint32_t exp2_linear(float low, float high) {
  std::uint32_t subnormals;
  asm("cvt.rn.relu.f16x2.f32 %0, %1, %2;" : "=r"(subnormals) : "f"(high), "f"(low));
  return subnormals;
}

/// Below a byte of 8, e4m3 is linear, and `exp2_linear` would lose the last four doublings of its
/// range. This makes such exponents into the bytes that they should have.
template <class Tiling>
__device__ __forceinline__ void bend_subnormals(typename Tiling::scores& exponents) {
  constexpr float excess = 0.0575F;  // log₂ of the mean of an interpolated power over a true one.
#pragma unroll
  for (float& x : exponents) {
    if (x < Tiling::unit) x = Tiling::unit * fast_exp2(fmaf(x, 1 / Tiling::unit, excess - 1));
  }
}

__device__ __forceinline__ std::uint32_t pack_fp8(float low, float high) {
  return __nv_cvt_float2_to_fp8x2({low, high}, __NV_SATFINITE, __NV_E4M3);
}

/// Turns exponents into weights, laid out as wgmma's A operand. For fp8 that wants four adjacent
/// keys in a thread, where the scores have two and two: TMA has reordered K's rows to suit.
template <class Tiling>
__device__ __forceinline__ void exponentiate(typename Tiling::weights& weights,
                                             typename Tiling::scores const& exponents) {
#pragma unroll
  for (int at = 0; at < 4 * Tiling::value_steps; ++at) {
    std::uint32_t& word = weights[at / 4][at % 4];
    float const* const x = exponents + (Tiling::is_fp8 ? at / 2 * 8 + at % 2 * 2 : 2 * at);
    constexpr int eighths = Tiling::knobs.polynomial_eighths;
    if constexpr (Tiling::linear) {
      word = __byte_perm(exp2_linear(x[0], x[1]), exp2_linear(x[4], x[5]), 0x6420);
    } else if constexpr (Tiling::is_fp8) {
      word = pack_fp8(fast_exp2(x[0]), fast_exp2(x[1])) | pack_fp8(fast_exp2(x[4]), fast_exp2(x[5]))
                                                              << 16;
    } else if ((at + at / 8) * eighths % 8 < eighths) {
      word = exp2_polynomial(x[0], x[1]);
    } else {
      word = hopper::pack<fp16>(fast_exp2(x[0]), fast_exp2(x[1]));
    }
  }
}

/// Adds up a thread's fp16 weights of one row, pairwise so that small ones are not rounded away.
template <int Steps>
__device__ __forceinline__ __half2 add_weights(std::uint32_t const (*weights)[4], int row) {
  if constexpr (Steps == 1) {
    return as_halves(weights[0][row]) + as_halves(weights[0][row + 2]);
  } else {
    return add_weights<Steps / 2>(weights, row) +
           add_weights<Steps - Steps / 2>(weights + Steps / 2, row);
  }
}

/// Which of a thread's two rows holds element `at` of an accumulator.
constexpr int row_of(int at) { return at / 2 % 2; }

/// For each of a thread's two rows, the highest and the lowest of its four threads' peaks.
struct peaks {
  float high[2] = {-INFINITY, -INFINITY};
  float low[2];

  template <int Count>
  __device__ __forceinline__ explicit peaks(float const (&x)[Count]) {
#pragma unroll
    for (int at = 0; at < Count; ++at) high[row_of(at)] = fmaxf(high[row_of(at)], x[at]);
#pragma unroll
    for (int row = 0; row < 2; ++row) {
      float const beside = __shfl_xor_sync(~0U, high[row], 1);
      low[row] = fminf(high[row], beside);
      high[row] = fmaxf(high[row], beside);
      low[row] = fminf(low[row], __shfl_xor_sync(~0U, low[row], 2));
      high[row] = fmaxf(high[row], __shfl_xor_sync(~0U, high[row], 2));
    }
  }
};

/// What a thread has seen of its own peaks in a tile.
struct alarms {
  bool overflows;
  bool may_be_faint;
};

/// Attention over the keys so far, before the division by the sum of the weights.
template <class Tiling>
struct partial_result {
  using scores = typename Tiling::scores;
  static constexpr bool tensor_sums = Tiling::knobs.tensor_sums;
  static constexpr int outputs = tile_width / 2;
  /// With tensor sums, V has eight more columns of ones, whose products are the rows' sums.
  static constexpr int accumulators = outputs + (tensor_sums ? 4 : 0);

  float out[accumulators] = {};
  float sum[2] = {};
  float offset[2] = {};  ///< exponent = score · scale + offset

  /// Turns scores into exponents. Floats compare to a positive bound as their bits do, and integer
  /// maxima take three at a time.
  __device__ __forceinline__ alarms to_exponents(scores& x, scores const& raw, float scale) const {
    int highest[2] = {};
#pragma unroll
    for (int at = 0; at < Tiling::keys / 2; at += 2) {
      int const row = row_of(at);
      x[at] = fmaf(raw[at], scale, offset[row]);
      x[at + 1] = fmaf(raw[at + 1], scale, offset[row]);
      highest[row] = __vimax3_s32(highest[row], __float_as_int(x[at]), __float_as_int(x[at + 1]));
    }
    bool const overflows = max(highest[0], highest[1]) > __float_as_int(Tiling::ceiling);
    if constexpr (Tiling::is_fp8) {
      return {overflows, min(highest[0], highest[1]) < __float_as_int(Tiling::floor)};
    } else {
      return {overflows, max(best_of<3>(x, 0), best_of<3>(x, 1)) > __float_as_uint(Tiling::floor)};
    }
  }

  /// The unsigned bits of one of a row's first exponents. If they exceed those of a negative floor,
  /// all of these exponents lie under it.
  template <int Count>
  static __device__ __forceinline__ unsigned best_of(scores const& x, int row) {
    auto const bits = [&](int i) { return __float_as_uint(x[i / 2 * 4 + 2 * row + i % 2]); };
    unsigned best = bits(0);
#pragma unroll
    for (int i = 1; i < Count; i += 2) best = __vimin3_u32(best, bits(i), bits(i + 1));
    return best;
  }

  /// After an alarm in the warp. fp16 has the range to stay while any of a row's threads is bright.
  static __device__ __forceinline__ bool must_move(scores const& x, bool overflows) {
    if constexpr (Tiling::is_fp8) return true;
    unsigned rows = __ballot_sync(~0U, overflows);
#pragma unroll
    for (int row = 0; row < 2; ++row) {
      unsigned faint = __ballot_sync(~0U, best_of<7>(x, row) > __float_as_uint(Tiling::floor));
      faint &= faint >> 1;
      rows |= faint & faint >> 2 & 0x11111111;
    }
    return rows != 0;
  }

  /// Fits the reference to a tile. It sinks only if it must. The stash holds the totals of earlier
  /// keys, at the highest reference so far.
  template <bool FirstTile>
  __device__ __forceinline__ void move_reference(scores& x, stash& earlier) {
    peaks const found(x);
    float4& head = earlier.sums_and_offsets[hopper::lane_index()];
    float rise[2];
    bool faint = false;
#pragma unroll
    for (int row = 0; row < 2; ++row) {
      rise[row] = found.high[row] - Tiling::anchor;
      if (!FirstTile && found.low[row] >= Tiling::footing) rise[row] = fmaxf(rise[row], 0);
      rise[row] = fminf(rise[row], found.low[row] - Tiling::footing);
      rise[row] = fmaxf(rise[row], __fsub_ru(found.high[row], Tiling::ceiling));
      if constexpr (!FirstTile) {
        rise[row] = fmaxf(rise[row], offset[row] - (row == 0 ? head.z : head.w) - Tiling::deepest);
      }
      faint |= found.low[row] - rise[row] < Tiling::floor;
    }
#pragma unroll
    for (int at = 0; at < Tiling::keys / 2; ++at) x[at] -= rise[row_of(at)];
    if (Tiling::linear && __any_sync(~0U, faint)) [[unlikely]] {
      bend_subnormals<Tiling>(x);
    }
    float const moved[2] = {offset[0] - rise[0], offset[1] - rise[1]};
    if constexpr (FirstTile) {
      head = {0, 0, moved[0], moved[1]};
    } else {
      if constexpr (tensor_sums) collect_sums();
      carry<true>(earlier, moved);
    }
    offset[0] = moved[0];
    offset[1] = moved[1];
  }

  /// Changes the offsets of the thread's two rows, and their totals to match.
  __device__ __forceinline__ void rescale(float upper, float lower) {
    float const factor[2] = {power(upper - offset[0]), power(lower - offset[1])};
    offset[0] = upper;
    offset[1] = lower;
    sum[0] *= factor[0];
    sum[1] *= factor[1];
#pragma unroll
    for (int at = 0; at < accumulators; ++at) out[at] *= factor[row_of(at)];
  }

  static __device__ __forceinline__ float power(float x) { return fast_exp2(x / Tiling::unit); }

  __device__ __forceinline__ void count(typename Tiling::weights const& weights) {
    if constexpr (!tensor_sums) {
#pragma unroll
      for (int row = 0; row < 2; ++row) {
        float2 const pair = __half22float2(add_weights<Tiling::value_steps>(weights, row));
        sum[row] += pair.x + pair.y;
      }
    }
  }

  /// Brings `sum` up to date, for whole rows. Without tensor sums, this ends the counting.
  __device__ __forceinline__ void collect_sums() {
#pragma unroll
    for (int row = 0; row < 2; ++row) {
      if constexpr (tensor_sums) {
        sum[row] += out[outputs + 2 * row];
        out[outputs + 2 * row] *= 0;  // ptxas would set a constant among the running products.
      } else {
        sum[row] += __shfl_xor_sync(~0U, sum[row], 1);
        sum[row] += __shfl_xor_sync(~0U, sum[row], 2);
      }
    }
  }

  __device__ __forceinline__ void put_aside(stash& to) const {
    int const lane = hopper::lane_index();
#pragma unroll
    for (int at = 0; at < outputs; at += 4) {
      to.out[at / 4][lane] = {out[at], out[at + 1], out[at + 2], out[at + 3]};
    }
    to.sums_and_offsets[lane] = {sum[0], sum[1], offset[0], offset[1]};
  }

  /// Adds a result whose reference is no higher than this one's.
  __device__ __forceinline__ void add(stash const& from) {
    int const lane = hopper::lane_index();
    float4 const theirs = from.sums_and_offsets[lane];
    float const upper = power(offset[0] - theirs.z);
    float const lower = power(offset[1] - theirs.w);
    sum[0] += upper * theirs.x;
    sum[1] += lower * theirs.y;
#pragma unroll
    for (int at = 0; at < outputs; at += 4) {
      float4 const part = from.out[at / 4][lane];
      out[at] += upper * part.x;
      out[at + 1] += upper * part.y;
      out[at + 2] += lower * part.z;
      out[at + 3] += lower * part.w;
    }
  }

  __device__ __forceinline__ void merge(stash const& from) {
    float4 const theirs = from.sums_and_offsets[hopper::lane_index()];
    rescale(fminf(offset[0], theirs.z), fminf(offset[1], theirs.w));
    add(from);
  }

  /// Adds the totals to those in the stash. If the offsets move to `next`, the stash keeps the
  /// higher reference, and `out` is cleared. Otherwise the next product must overwrite `out`.
  template <bool Moves>
  __device__ __forceinline__ void carry(stash& earlier, float const (&next)[2]) {
    int const lane = hopper::lane_index();
    float4 const head = earlier.sums_and_offsets[lane];
    float least[2] = {head.z, head.w};
    float ours[2];
    float theirs[2] = {1, 1};
#pragma unroll
    for (int row = 0; row < 2; ++row) {
      if constexpr (Moves) {
        theirs[row] = power(fminf(next[row] - least[row], 0));
        least[row] = fminf(least[row], next[row]);
      }
      ours[row] = power(least[row] - offset[row]);
    }
    earlier.sums_and_offsets[lane] = {ours[0] * sum[0] + theirs[0] * head.x,
                                      ours[1] * sum[1] + theirs[1] * head.y, least[0], least[1]};
    sum[0] = sum[1] = 0;
#pragma unroll
    for (int at = 0; at < outputs; at += 4) {
      auto const take = [&](int i, float before) {
        float const after = ours[i / 2] * out[at + i] + theirs[i / 2] * before;
        if constexpr (Moves) out[at + i] *= 0;
        return after;
      };
      if (Moves && at % 16 == 0) __syncwarp();  // Or ptxas loads all at once, and spills.
      float4 const part = earlier.out[at / 4][lane];
      earlier.out[at / 4][lane] = {take(0, part.x), take(1, part.y), take(2, part.z),
                                   take(3, part.w)};
    }
  }

  /// Takes back what was carried, if anything was.
  __device__ __forceinline__ void reclaim(stash const& earlier) {
    float4 const head = earlier.sums_and_offsets[hopper::lane_index()];
    if (__any_sync(~0U, head.x + head.y != 0)) merge(earlier);
  }
};

// ---- Roles -------------------------------------------------------------------------------------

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

/// One thread feeds each split. The blocks of a cluster take turns to load a tile for all.
template <class Tiling>
__device__ __forceinline__ void produce(arguments const& args, int split) {
  options const& o = args.chosen;
  assignment<Tiling> const work(args, split);
  split_barriers& arrived = shared_at<barriers>(0)->splits[split];
  auto const load = [&]<int Rank>(int to, CUtensorMap const& map, int const(&at)[Rank],
                                  hopper::mbarrier& barrier) {
    if (o.cluster == 1) {
      hopper::tma_load(shared_at(to), map, at, barrier);
    } else {
      hopper::tma_multicast(shared_at(to), map, at, barrier, (1 << o.cluster) - 1);
    }
  };

  int const head = blockIdx.y;
  hopper::ring_cursor at{o.stages};
  int loader = split;
  for (int tile = 0; tile < work.cluster_tiles; tile += args.groups) {
    for (int key = work.first_key; key >= 0; key -= o.key_splits * Tiling::keys, at.advance()) {
      hopper::mbarrier& keys = arrived.keys.acquire(at, Tiling::key_bytes);
      hopper::mbarrier& values = arrived.values[at.stage];
      values.arrive_expecting(Tiling::key_bytes);
      if ((loader++ & (o.cluster - 1)) != hopper::cluster_rank()) continue;
      int const k = work.first_stage + at.stage * Tiling::stage_bytes;
      int const v = k + Tiling::key_bytes;
      if constexpr (Tiling::is_fp8) {
        load(k, args.maps[arguments::k], {0, 0, 0, 0, head * (args.length / 16) + key / 16}, keys);
#pragma unroll
        for (int panel = 0; panel < Tiling::keys / Tiling::panel; ++panel) {
          load(v + panel * Tiling::panel_bytes, args.maps[arguments::v],
               {key + panel * Tiling::panel, 0, head}, values);
        }
      } else {
        load(k, args.maps[arguments::k], {0, key, head}, keys);
        load(v, args.maps[arguments::v], {0, key, head}, values);
      }
    }
  }
  // The block must outlive the arrivals that other blocks send it.
  for (int left = o.cluster > 1 ? o.stages : 0; left > 0; --left, at.advance()) {
    arrived.keys.empty[at.stage].wait(at.parity ^ 1);
  }
}

/// Hides where a warp-uniform value came from, or ptxas would work it out anew for every tile.
__device__ __forceinline__ int settled(int value) { return __shfl_sync(~0U, value, 0); }

template <hopper::layout Layout>
__device__ __forceinline__ auto settled(hopper::descriptor<Layout> matrix) {
  matrix.low = settled(matrix.low);
  return matrix;
}

template <class Tiling>
class consumer {
  using element = typename Tiling::element;
  using scores = typename Tiling::scores;
  using result = partial_result<Tiling>;
  using value_matrix =
      hopper::descriptor<Tiling::is_fp8 ? hopper::layout::k_major : hopper::layout::mn_major>;
  static constexpr variant knobs = Tiling::knobs;
  static constexpr int row_bytes = Tiling::row_bytes;
  static constexpr int turn_barriers = 1;
  static constexpr int group_barriers = turn_barriers + max_warpgroups;

  /// fp8 products keep only 14 bits of a running total, so totals are carried on in fp32: the
  /// sums after every tile, and the output after this many at most.
  static constexpr unsigned carry_tiles = 1024 / Tiling::keys;

 public:
  __device__ __forceinline__ consumer(arguments const& args, int warp)
      : args_(args),
        warp_(warp),
        group_(warpgroup() * args.groups / knobs.warpgroups),
        split_(settled(warpgroup() - group_ * args.chosen.key_splits)),
        work_(args, split_),
        queries_(settled(hopper::k_major<row_bytes>(queries()))),
        first_keys_(settled(hopper::k_major<row_bytes>(shared_at(work_.first_stage)))),
        first_values_(settled(describe_values(work_.first_stage + Tiling::key_bytes))),
        at_{args.chosen.stages} {}

  __device__ __forceinline__ void run() {
    options const& o = args_.chosen;
    if (o.take_turns && warpgroup() == 1) hopper::named_arrive(turn_barriers, turn_threads);
    request_queries(group_);
    for (int pass = 0; pass * args_.groups < work_.cluster_tiles; ++pass) {
      int const tile = pass * args_.groups + group_;
      if (tile >= work_.tiles) {
        sit_out();
        continue;
      }
      int const busy = min(args_.groups, work_.tiles - pass * args_.groups) * o.key_splits;
      int const next = warpgroup() + 1 < busy ? warpgroup() + 1 : 0;
      next_in_turn_ = settled(o.take_turns && busy > 1 ? next : -1);
      result total;
      await_queries(pass % 2);
      attend(total);

      int const group_threads = o.key_splits * hopper::warpgroup_threads;
      if (split_ > 0) total.put_aside(stash_of(0));
      hopper::named_sync(group_barriers + group_, group_threads);
      request_queries(tile + args_.groups);
      if (split_ == 0) {
#pragma unroll 1
        for (int other = 1; other < o.key_splits; ++other) total.merge(stash_of(other));
        write(total, work_.first_tile + tile);
      }
      if (o.key_splits > 1) hopper::named_sync(group_barriers + group_, group_threads);
    }
  }

 private:
  static constexpr int turn_threads = 2 * hopper::warpgroup_threads;

  __device__ __forceinline__ int warpgroup() const { return warp_ / unsigned{warpgroup_warps}; }
  __device__ __forceinline__ int warp_in_group() const { return warp_ % unsigned{warpgroup_warps}; }
  __device__ __forceinline__ split_barriers& ring() const {
    return shared_at<barriers>(0)->splits[split_];
  }
  __device__ __forceinline__ char* queries() const {
    return shared_at(args_.layout.queries + group_ * Tiling::query_bytes);
  }

  /// The stash of this warp's counterpart, `ahead` warpgroups on.
  __device__ __forceinline__ stash& stash_of(int ahead) const {
    return shared_at<stash>(sizeof(barriers))[warp_ + ahead * warpgroup_warps];
  }

  __device__ __forceinline__ void request_queries(int tile) const {
    if (tile < work_.tiles && split_ == 0 && warp_in_group() == 0 && hopper::elect_one()) {
      hopper::mbarrier& arrived = shared_at<barriers>(0)->queries[group_];
      arrived.arrive_expecting(Tiling::query_bytes);
      int const row = (work_.first_tile + tile) * tile_queries;
      hopper::tma_load(queries(), args_.maps[arguments::q], {0, row, static_cast<int>(blockIdx.y)},
                       arrived);
    }
  }

  __device__ __forceinline__ void release(hopper::ring_cursor at) const {
    int const lane = hopper::lane_index();
    if (lane < args_.chosen.cluster) ring().keys.empty[at.stage].arrive_at(lane);
  }

  /// A warpgroup without queries still frees the stages that others use.
  __device__ __forceinline__ void sit_out() {
    for (int tile = 0; tile < work_.key_tiles; ++tile, at_.advance()) {
      await_values(at_);
      ring().keys.wait_full(at_);
      release(at_);
    }
  }

  __device__ __forceinline__ void await_values(hopper::ring_cursor at) const {
    ring().values[at.stage].wait(at.parity);
  }

  /// Warpgroups that issue their products in turn fall out of step, so that one has the tensor
  /// cores while another has the arithmetic units.
  __device__ __forceinline__ void take_turn() const {
    if (next_in_turn_ >= 0) hopper::named_sync(turn_barriers + warpgroup(), turn_threads);
  }

  __device__ __forceinline__ void pass_turn() const {
    if (next_in_turn_ >= 0) hopper::named_arrive(turn_barriers + next_in_turn_, turn_threads);
  }

  __device__ __forceinline__ void issue_scores(scores& x) const {
    auto k = first_keys_;
    k.low += at_.stage * (Tiling::stage_bytes >> 4);
    hopper::wgmma_fence();
#pragma unroll
    for (int step = 0; step < Tiling::score_steps; ++step) {
      int const along = step * step_bytes;
      if constexpr (knobs.q_in_registers) {
        hopper::wgmma<element>(x, q_[step], k + along, step > 0);
      } else {
        hopper::wgmma<element>(x, queries_ + along, k + along, step > 0);
      }
    }
    hopper::wgmma_commit();
  }

  __device__ __forceinline__ value_matrix describe_values(int start) const {
    if constexpr (Tiling::is_fp8) {
      return hopper::k_major<Tiling::panel>(shared_at(start));
    } else {
      return hopper::mn_major<row_bytes>(shared_at(start), args_.layout.ones - start);
    }
  }

  /// The previous tile's V, for one step. For fp16, all share one panel of ones, so the distance
  /// to it, in the descriptor's upper half, shrinks as the start advances.
  __device__ __forceinline__ value_matrix values_for(int step) const {
    int const key = step * step_bytes / sizeof(element);
    int const bytes = Tiling::is_fp8
                          ? key / Tiling::panel * Tiling::panel_bytes + key % Tiling::panel
                          : key * row_bytes;
    constexpr std::uint32_t advance = Tiling::is_fp8 ? 1 : 1 - (1U << 16);
    value_matrix v = first_values_;
    v.low += (previous_.stage * (Tiling::stage_bytes >> 4) + (bytes >> 4)) * advance;
    return v;
  }

  __device__ __forceinline__ void issue_values(result& total, unsigned tile) {
    bool const fresh = Tiling::is_fp8 && tile % carry_tiles == 0;
    hopper::wgmma_fence();
#pragma unroll
    for (int step = 0; step < Tiling::value_steps; ++step) {
      hopper::wgmma<element>(total.out, weights_[step], values_for(step), step > 0 || !fresh);
    }
    hopper::wgmma_commit();
  }

  __device__ __forceinline__ void weigh(result& total, scores const& x) {
    exponentiate<Tiling>(weights_, x);
    total.count(weights_);
    hopper::pin(weights_);
  }

  __device__ __forceinline__ void next_stage() {
    previous_ = at_;
    at_.advance();
  }

  __device__ __forceinline__ void await_queries(int parity) {
    shared_at<barriers>(0)->queries[group_].wait(parity);
    if constexpr (knobs.q_in_registers) {
      int const lane = hopper::lane_index();
      int const row = warp_in_group() * warp_queries + lane % 16;
#pragma unroll
      for (int step = 0; step < Tiling::score_steps; ++step) {
        int const column = step * step_bytes + lane / 16 * 16;
        hopper::load_matrices(q_[step], queries() + hopper::swizzled<row_bytes>(row, column));
      }
    }
  }

  /// Leaves the tile's exponents in `x`.
  __device__ __forceinline__ void first_tile(result& total, scores& x) {
    scores raw;
#pragma unroll
    for (auto& quads : stash_of(0).out) quads[hopper::lane_index()] = {};
    ring().keys.wait_full(at_);
    issue_scores(raw);
    hopper::wgmma_wait<0>();
    hopper::pin(raw);
    total.to_exponents(x, raw, args_.scale);
    if (int const keys = args_.length - work_.first_key; keys < Tiling::keys) [[unlikely]] {
      int const beyond = keys - hopper::lane_index() % 4 * 2;
#pragma unroll
      for (int at = 0; at < Tiling::keys / 2; ++at) {
        if (at / 4 * 8 + at % 2 >= beyond) x[at] = -INFINITY;
      }
    }
    total.template move_reference<true>(x, stash_of(0));
    if constexpr (!knobs.lookahead) weigh(total, x);
    next_stage();
  }

  /// Finishes the previous tile, whose exponents are in `x`, and leaves this tile's there. These
  /// are made while the previous weights meet V. With lookahead, those weights are also made while
  /// Q meets K, which takes a second set of registers.
  __device__ __forceinline__ void later_tile(result& total, scores& x, unsigned tile) {
    scores raw;
    hopper::pin(total.out);
    if constexpr (knobs.lookahead) {
      ring().keys.wait_full(at_);
      issue_scores(raw);
      await_values(previous_);
      weigh(total, x);
      take_turn();
      issue_values(total, tile - 1);
    } else {
      await_values(previous_);
      ring().keys.wait_full(at_);
      take_turn();
      issue_scores(raw);
      issue_values(total, tile - 1);
      pass_turn();
    }
    hopper::wgmma_wait<1>();
    hopper::pin(raw);
    auto const [overflows, may_be_faint] = total.to_exponents(x, raw, args_.scale);
    bool const alarm = __any_sync(~0U, overflows | may_be_faint);

    hopper::wgmma_wait<0>();
    hopper::pin(total.out);
    if constexpr (knobs.lookahead) pass_turn();
    release(previous_);
    next_stage();
    if (alarm) [[unlikely]] {
      if (result::must_move(x, overflows)) total.template move_reference<false>(x, stash_of(0));
    }
    if constexpr (!knobs.lookahead) weigh(total, x);
    if constexpr (Tiling::is_fp8) {
      total.collect_sums();
      if (tile % carry_tiles == 0) [[unlikely]] {
        total.template carry<false>(stash_of(0), total.offset);
      }
    }
  }

  __device__ __forceinline__ void attend(result& total) {
    scores x;
    first_tile(total, x);
#pragma unroll 1
    for (int tile = 1; tile < work_.key_tiles; ++tile) later_tile(total, x, tile);
    if constexpr (knobs.lookahead) weigh(total, x);
    hopper::pin(total.out);
    await_values(previous_);
    issue_values(total, work_.key_tiles - 1);
    hopper::wgmma_wait<0>();
    hopper::pin(total.out);
    release(previous_);
    if (split_ >= args_.longer_splits) {
      take_turn();
      pass_turn();
    }
    total.reclaim(stash_of(0));
    total.collect_sums();
  }

  /// Normalizes the warp's rows and writes them, through its stash to make whole 16-byte stores.
  __device__ __forceinline__ void write(result const& total, int tile) const {
    constexpr int pitch = row_bytes + 16;  // Spreads the rows over the banks.
    constexpr int row_chunks = row_bytes / 16;
    int const lane = hopper::lane_index();
    char* const staged = reinterpret_cast<char*>(&stash_of(0));
    float const inverse[2] = {__fdividef(1, total.sum[0]), __fdividef(1, total.sum[1])};
    __syncwarp();
#pragma unroll
    for (int at = 0; at < result::outputs; at += 2) {
      float const low = total.out[at] * inverse[row_of(at)];
      float const high = total.out[at + 1] * inverse[row_of(at)];
      char* const row = staged + (lane / 4 + 8 * row_of(at)) * pitch;
      if constexpr (Tiling::is_fp8) {
        reinterpret_cast<std::uint16_t*>(row)[at / 4 * 4 + lane % 4] = pack_fp8(low, high);
      } else {
        reinterpret_cast<std::uint32_t*>(row)[at / 4 * 4 + lane % 4] =
            hopper::pack<fp16>(low, high);
      }
    }
    __syncwarp();
    int const top = tile * tile_queries + warp_in_group() * warp_queries;
    int const chunks = args_.head_size * sizeof(element) / 16;
    uint4* const out =
        static_cast<uint4*>(args_.out) + (std::size_t{blockIdx.y} * args_.length + top) * chunks;
#pragma unroll
    for (int first = 0; first < warp_queries; first += hopper::warp_threads / row_chunks) {
      int const row = first + lane / row_chunks;
      int const chunk = lane % row_chunks;
      uint4 const value = reinterpret_cast<uint4 const*>(staged + row * pitch)[chunk];
      if (top + row < args_.length && chunk < chunks) out[row * chunks + chunk] = value;
    }
    __syncwarp();
  }

  arguments const& args_;
  int const warp_;
  int const group_;
  int const split_;
  assignment<Tiling> const work_;
  hopper::descriptor<hopper::layout::k_major> const queries_, first_keys_;
  value_matrix const first_values_;
  hopper::ring_cursor at_;
  hopper::ring_cursor previous_{};
  int next_in_turn_ = -1;
  std::uint32_t q_[Tiling::score_steps][4];
  typename Tiling::weights weights_;
};

/// Writes the columns of ones that follow V.
template <class Tiling>
__device__ __forceinline__ void fill_ones(arguments const& args) {
  constexpr std::uint32_t ones = Tiling::is_fp8 ? 0x38383838 : 0x3c003c00;
  constexpr int chunks = Tiling::is_fp8 ? 8 * Tiling::panel / 16 : Tiling::row_bytes;
  constexpr int panels = Tiling::keys / Tiling::panel;
  int const places = Tiling::is_fp8 ? args.chosen.key_splits * args.chosen.stages * panels : 1;
#pragma unroll 1
  for (int at = threadIdx.x; at < places * chunks; at += Tiling::threads) {
    int start = args.layout.ones;
    if constexpr (Tiling::is_fp8) {
      int const place = at / chunks;
      start = args.layout.stages + place / panels * Tiling::stage_bytes + Tiling::key_bytes +
              place % panels * Tiling::panel_bytes + tile_width * Tiling::panel;
    }
    shared_at<uint4>(start)[at % chunks] = {ones, ones, ones, ones};
  }
  hopper::fence_async_shared();
}

template <class Tiling>
__global__ __launch_bounds__(Tiling::threads,
                             1) void attend(__grid_constant__ arguments const args) {
  constexpr variant knobs = Tiling::knobs;
  options const& o = args.chosen;
  int const warp = hopper::warp_index();
  int const split = warp - knobs.warpgroups * warpgroup_warps;  // Negative in consumers.
  if (split >= 0 && hopper::elect_one()) {
    if (split < 3) hopper::prefetch_map(args.maps[split]);
    barriers& all = *shared_at<barriers>(0);
    int const readers = args.groups * warpgroup_warps * o.cluster;
    all.queries[split].init(1);
    all.splits[split].keys.init(readers);
    for (hopper::mbarrier& values : all.splits[split].values) values.init(1);
    hopper::fence_barrier_init();
  }
  if constexpr (knobs.tensor_sums) fill_ones<Tiling>(args);
  __syncthreads();
  if (o.cluster > 1) {
    hopper::cluster_arrive_relaxed();
    hopper::cluster_wait();
  }

  if (split >= 0) {
    hopper::shrink_registers<knobs.warpgroups == 2 ? 24 : 32>();
    if (split < o.key_splits && hopper::elect_one()) produce<Tiling>(args, split);
  } else {
    hopper::grow_registers<consumer_registers(knobs)>();
    consumer<Tiling>(args, warp).run();
  }
}

}  // namespace attention_kernel
