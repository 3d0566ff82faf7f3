#pragma once

// The arithmetic of the check, in plain C++ so that it is tested without a GPU.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>
#include <vector>

namespace tourney::detail {

/// The finite values of a reference, by the exponent of their magnitude as a double. Zeros are in
/// the first octave.
struct magnitudes_seen {
  static constexpr int octaves = 2047;
  static constexpr int bias = 1023;

  unsigned long long count[octaves];
  double squares[octaves];  ///< The sum of the squared significands, which cannot overflow.
};

/// What the errors of one floating-point output are measured against.
template <class Real>
struct yardstick {
  Real scale = 0;    ///< The rms of the values that are neither of the next two.
  Real outlier = 0;  ///< From here on, a value weighs no more in the L2 error than a typical one.
  Real mask = 0;     ///< From here on, it is a marker such as -1e30, and weighs nothing.
  Real slack = 0;    ///< An error this small counts as none.
};

/// The octave from which on values are masks: a narrow band far above the rest. The rest must be
/// too many, or too far below, to be sums that happened to cancel.
inline int first_masked_octave(magnitudes_seen const& seen) {
  constexpr int widest_band = 2;
  constexpr int least_gap = 4;
  constexpr int gap_beyond_rounding = 64;
  std::vector<int> used;
  double below = 0;
  for (int octave = 1; octave < magnitudes_seen::octaves; ++octave) {
    if (seen.count[octave] > 0) used.push_back(octave);
    below += static_cast<double>(seen.count[octave]);
  }
  double const all = below;
  int first = magnitudes_seen::octaves;
  for (std::size_t at = used.size(), top = at - 1; at-- > 1;) {
    below -= static_cast<double>(seen.count[used[at]]);
    int const gap = used[at] - used[at - 1] - 1;
    if (gap < least_gap) continue;
    bool const many = below >= 8 && below >= 0.02 * all;
    bool const is_band = many && used[top] - used[at] < widest_band;
    if (gap < gap_beyond_rounding && !is_band) break;
    first = used[at];
    top = at - 1;
  }
  return first;
}

/// No few values set the scale for the rest, and no mask does, however much of the output it
/// covers.
inline yardstick<double> yardstick_for(magnitudes_seen const& seen, double slack) {
  constexpr int outlier_octaves = 6;
  int const masked = first_masked_octave(seen);
  unsigned long long nonzero = 0;
  for (int octave = 1; octave < masked; ++octave) nonzero += seen.count[octave];
  int median = 1;
  for (auto passed = seen.count[1]; 2 * passed < nonzero;) passed += seen.count[++median];

  int const end = std::min(masked, median + 1 + outlier_octaves);
  double count = 0;
  double squares = 0;
  for (int octave = 0; octave < end; ++octave) {
    count += static_cast<double>(seen.count[octave]);
    if (octave > 0) squares += std::ldexp(seen.squares[octave], 2 * (octave - median));
  }
  auto const at = [](double significand, int octave) {
    return std::ldexp(significand, octave - magnitudes_seen::bias);
  };
  return {count > 0 ? at(std::sqrt(squares / count), median) : 0, at(1, end), at(1, masked), slack};
}

/// One value's part in an output's two errors.
template <class Real>
struct value_error {
  Real scaled = 0;  ///< Infinite if the value is unwritten, or not finite where it should be.
  Real miss = 0;    ///< These two are in units of the scale, for the L2 error.
  Real expected = 0;
};

template <class Real>
constexpr Real magnitude(Real value) {
  return value < 0 ? -value : value;
}

/// The GPU calls this too. `bound` is that of the worst error, and `is_typical_nearby(size)` says
/// whether most of the value's neighbours are at least that large, and no masks.
template <class Real, class Nearby>
constexpr value_error<Real> error_of_value(Real got, Real want, yardstick<Real> const& stick,
                                           Real bound, Nearby const& is_typical_nearby) {
  constexpr Real infinity = std::numeric_limits<Real>::infinity();
  Real const size = magnitude(want);
  Real const miss = got == want ? 0 : magnitude(got - want) - stick.slack;
  if (!(miss < infinity)) return {infinity};
  Real const counted = miss > 0 ? miss : 0;
  Real const scaled = counted > 0 ? counted / (size + stick.scale) : 0;
  // A sum that cancels, in a row that is larger than the others, errs as its own row does.
  if (scaled > bound && bound > 0 && is_typical_nearby(counted / bound)) return {bound};
  if (size >= stick.mask || stick.scale == 0) return {scaled};
  Real const per_unit = 1 / (size < stick.outlier ? stick.scale : size);
  return {scaled, counted * per_unit, size * per_unit};
}

/// Of the 32 values in line with `at`.
template <class Real>
constexpr bool most_nearby_reach(Real size, Real mask, Real const* expected, std::size_t at,
                                 std::size_t count) {
  std::size_t const first = at / 32 * 32;
  std::size_t const last = first + 32 < count ? first + 32 : count;
  std::size_t reaching = 0;
  for (std::size_t near = first; near < last; ++near) {
    reaching += magnitude(expected[near]) >= size && magnitude(expected[near]) < mask ? 1 : 0;
  }
  return reaching > 16;
}

/// How far apart two integers are, which may not fit their own type.
template <class Whole>
constexpr unsigned long long distance_between(Whole a, Whole b) {
  return static_cast<unsigned long long>(a < b ? b : a) -
         static_cast<unsigned long long>(a < b ? a : b);
}

}  // namespace tourney::detail
