#pragma once

// The softmax of one item after another, in two kinds with the same steps. `begin` weighs an item's
// first tile, in which no row has its first score masked. `inspect` sees a later tile while a
// product still adds to the totals, and `advance` weighs it once that has ended. The usual tile
// needs no row maximum and no rescaling.

#include <cmath>
#include <tourney/family.cuh>
#include <type_traits>

#include "kernels/attention/window.cuh"
#include "kernels/attention_persistent/layout.cuh"

TOURNEY_EMBED_SOURCE(persistent_attention_softmax_source);

namespace attention_kernel::persistent {

/// A value for each of a thread's two rows.
struct by_row {
  float of[2];
};

/// Returns the sums of the thread's weights, unless the tensor cores make them.
template <class Tiling>
__device__ __forceinline__ by_row weigh(typename Tiling::weights& weights,
                                        typename Tiling::scores const& x) {
  by_row sums{};
  if constexpr (!Tiling::tensor_sums && !Tiling::knobs.packed_sums) {
#pragma unroll
    for (int at = 0; at < Tiling::keys / 4; ++at) {
      float const low = fast_exp2(x[2 * at]);
      float const high = fast_exp2(x[2 * at + 1]);
      weights[at / 4][at % 4] = hopper::pack<typename Tiling::element>(low, high);
      sums.of[at % 2] = at < 2 ? low + high : sums.of[at % 2] + (low + high);
    }
  } else {
    exponentiate<Tiling>(weights, x);
    if constexpr (!Tiling::tensor_sums) {
      sums = {{sum_of_row<Tiling>(weights, 0), sum_of_row<Tiling>(weights, 1)}};
    }
  }
  return sums;
}

/// What the two kinds share. An item's first product overwrites `out`, so nothing clears it.
template <class Tiling>
struct running_totals : totals<Tiling> {
  bool accumulates = false;  ///< Whether the next product adds to `out`.

 protected:
  __device__ __forceinline__ void restart(by_row offsets) {
    accumulates = false;
#pragma unroll
    for (int row = 0; row < 2; ++row) {
      this->offset[row] = offsets.of[row];
      this->sum[row] = 0;
    }
  }

  __device__ __forceinline__ void add_sums(by_row sums) {
    if constexpr (!Tiling::tensor_sums) {
      this->sum[0] += sums.of[0];
      this->sum[1] += sums.of[1];
    }
  }
};

/// bf16 has the range of fp32, so weights never fade. The reference is set far above the score of
/// any one key, and a tile is weighed again only if its weights turn out to add up to 2.
template <class Tiling>
class wide_softmax : public running_totals<Tiling> {
  using scores = typename Tiling::scores;
  using weights = typename Tiling::weights;
  static constexpr float anchor = -40;  ///< The exponent of that key, or of the peak after a move.

 public:
  struct no_alarms {};

  __device__ __forceinline__ wide_softmax(float scale, warp_stash<Tiling::width>& /*unused*/)
      : scale_(scale) {}

  __device__ __forceinline__ void begin(weights& made, scores const& x) {
    constexpr int row_threads = 4;
    this->restart({{anchor - __shfl_sync(~0U, x[0], 0, row_threads) * scale_,
                    anchor - __shfl_sync(~0U, x[2], 0, row_threads) * scale_}});
    weigh_below_two(made, x);
  }

  __device__ __forceinline__ no_alarms inspect(scores const& /*x*/) const { return {}; }

  __device__ __forceinline__ void advance(weights& made, scores const& x, no_alarms /*unused*/) {
    this->accumulates = true;
    weigh_below_two(made, x);
  }

  __device__ __forceinline__ void end() { this->collect_sums(); }

 private:
  /// A loop with one exit, since ptxas would move weights between registers if two places made
  /// them.
  __device__ __forceinline__ void weigh_below_two(weights& made, scores const& raw) {
    by_row sums;
    bool again;
#pragma unroll 1
    do {
      scores x;
#pragma unroll
      for (int at = 0; at < Tiling::keys / 2; ++at) {
        x[at] = fmaf(raw[at], scale_, this->offset[row_of(at)]);
      }
      sums = weigh<Tiling>(made, x);
      again = __any_sync(~0U, fmaxf(sums.of[0], sums.of[1]) >= 2);
      if (again) [[unlikely]] {
        again = move_reference(raw);
      }
    } while (again);
    this->add_sums(sums);
  }

  /// Returns whether it rose. If not, the weight that seemed too large is not a number.
  __device__ __forceinline__ bool move_reference(scores const& raw) {
    peaks const found(raw);
    float const upper = fminf(this->offset[0], anchor - found.high[0] * scale_);
    float const lower = fminf(this->offset[1], anchor - found.high[1] * scale_);
    bool const rises = upper < this->offset[0] || lower < this->offset[1];
    this->rescale(upper, lower);
    return __any_sync(~0U, rises);
  }

  float const scale_;
};

/// For fp16 and e4m3, whose weights must stay in a `window`.
///
/// fp8 products keep only 14 bits of a running total, so totals are carried on in fp32: the sums
/// after every tile, and the output, in the warp's stash, after 1,024 keys or before faint ones.
template <class Tiling>
class narrow_softmax : public running_totals<Tiling> {
  using scores = typename Tiling::scores;
  using weights = typename Tiling::weights;
  using range = window<Tiling>;
  static constexpr int carry_tiles = 1024 / Tiling::keys;
  static constexpr float steep_fall = -4 * Tiling::unit;

 public:
  struct verdict {
    bool overflows;  ///< In this thread.
    bool alarm;      ///< In the warp.
  };

  __device__ __forceinline__ narrow_softmax(float scale, warp_stash<Tiling::width>& stash)
      : scale_(scale), stash_(stash) {}

  __device__ __forceinline__ void begin(weights& made, scores& x) {
#pragma unroll
    for (float& score : x) score *= scale_;
    float rise[2];
    range::template fit<true>(x, rise, [](int) { return 0.0F; });
    least_offsets_ = {{-rise[0], -rise[1]}};
    this->restart(least_offsets_);
    this->add_sums(weigh<Tiling>(made, x));
    until_carry_ = carry_tiles;
    has_carried_ = false;
  }

  __device__ __forceinline__ verdict inspect(scores& x) const {
    auto const [overflows, may_be_faint] = range::to_exponents(x, x, scale_, this->offset);
    return {overflows, __any_sync(~0U, overflows | may_be_faint) != 0};
  }

  __device__ __forceinline__ void advance(weights& made, scores& x, verdict seen) {
    this->accumulates = true;
    if constexpr (Tiling::is_fp8) this->collect_sums();
    bool fell = false;
    if (seen.alarm) [[unlikely]] {
      if (range::must_move(x, seen.overflows)) fell = move_reference(x);
    }
    this->add_sums(weigh<Tiling>(made, x));
    if constexpr (Tiling::is_fp8) {
      hopper::pin(made);
      if (--until_carry_ == 0) {
        until_carry_ = carry_tiles;
        this->accumulates = false;
      }
      if (fell || !this->accumulates) [[unlikely]] {
        carry();
      }
    }
  }

  __device__ __forceinline__ void end() {
    this->collect_sums();
    if (Tiling::is_fp8 && has_carried_) this->add(stash_);
  }

 private:
  /// Returns whether it fell steeply for any of the warp's rows.
  __device__ __forceinline__ bool move_reference(scores& x) {
    float rise[2];
    range::template fit<false>(x, rise,
                               [&](int row) { return this->offset[row] - least_offsets_.of[row]; });
    this->rescale(this->offset[0] - rise[0], this->offset[1] - rise[1]);
#pragma unroll
    for (int row = 0; row < 2; ++row) {
      least_offsets_.of[row] = fminf(least_offsets_.of[row], this->offset[row]);
    }
    return __any_sync(~0U, fminf(rise[0], rise[1]) < steep_fall);
  }

  __device__ __forceinline__ void carry() {
    if (has_carried_) this->add(stash_);
    this->put_aside(stash_);
    has_carried_ = true;
    this->sum[0] = this->sum[1] = 0;
    // Only a whole warpgroup can have its next product overwrite the totals.
    if (this->accumulates) {
#pragma unroll
      for (float& total : this->out) total *= 0;  // See `collect_sums`.
    }
  }

  float const scale_;
  warp_stash<Tiling::width>& stash_;
  by_row least_offsets_{};  ///< Those of the highest reference so far.
  int until_carry_ = 0;
  bool has_carried_ = false;
};

template <class Tiling>
using softmax = std::conditional_t<std::is_same_v<typename Tiling::element, bf16>,
                                   wide_softmax<Tiling>, narrow_softmax<Tiling>>;

}  // namespace attention_kernel::persistent
