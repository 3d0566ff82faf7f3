#pragma once

// A warpgroup that owns a tile of 64 queries. For each tile of keys it computes the scores Q·Kᵀ by
// wgmma, turns them into weights in registers, and adds weights·V to its output by wgmma.

#include <tourney/family.cuh>

#include "kernels/attention/layout.cuh"
#include "kernels/attention/partial_result.cuh"
#include "kernels/attention/warpgroups.cuh"

TOURNEY_EMBED_SOURCE(attention_consumer_source);

namespace attention_kernel {

template <class Tiling>
class consumer {
  using element = typename Tiling::element;
  using scores = typename Tiling::scores;
  using result = partial_result<Tiling>;
  using range = window<Tiling>;
  using value_matrix =
      hopper::descriptor<Tiling::is_fp8 ? hopper::layout::k_major : hopper::layout::mn_major>;
  static constexpr variant knobs = Tiling::knobs;
  static constexpr int row_bytes = Tiling::row_bytes;
  static constexpr int group_barriers = turns::first_barrier + max_warpgroups;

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
    if (o.take_turns && warpgroup() == 1) turns::give(0);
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

  __device__ __forceinline__ void take_turn() const {
    if (next_in_turn_ >= 0) turns::await(warpgroup());
  }

  __device__ __forceinline__ void pass_turn() const {
    if (next_in_turn_ >= 0) turns::give(next_in_turn_);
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
    range::to_exponents(x, raw, args_.scale, total.offset);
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
    auto const [overflows, may_be_faint] = range::to_exponents(x, raw, args_.scale, total.offset);
    bool const alarm = __any_sync(~0U, overflows | may_be_faint);

    hopper::wgmma_wait<0>();
    hopper::pin(total.out);
    if constexpr (knobs.lookahead) pass_turn();
    release(previous_);
    next_stage();
    if (alarm) [[unlikely]] {
      if (range::must_move(x, overflows)) total.template move_reference<false>(x, stash_of(0));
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

}  // namespace attention_kernel
