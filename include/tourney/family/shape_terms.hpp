#pragma once

#include <cmath>
#include <cstdint>
#include <cstring>

/// What the estimates of an exported header are made of. `export` fits them with the same
/// functions. All are inlined, so that a header's hundreds of terms share their work.
namespace tourney::terms {

/// The base-2 logarithm of a number from 1 up, within 0.002. Unlike the library's, no new version
/// of it can change a choice.
[[gnu::always_inline]] inline double quick_log2(double value) {
  std::uint64_t bits = 0;
  std::memcpy(&bits, &value, sizeof bits);
  auto const fraction = static_cast<double>(static_cast<std::int64_t>(bits << 12 >> 12)) * 0x1p-52;
  return static_cast<int>(bits >> 52) - 1023 +
         fraction * (1.42286 + fraction * (-0.58208 + fraction * 0.15922));
}

/// The quotient of two whole numbers from 1, rounded up. As integers, a constant `unit` costs no
/// division; `ceil_div`'s remainder would make a choice a tenth slower.
[[gnu::always_inline]] inline double units_in(double size, double unit) {
  auto const whole = static_cast<std::int64_t>(size < 0x1p62 ? size : 0x1p62);
  std::int64_t const count = (whole - 1) / static_cast<std::int64_t>(unit) + 1;
  return static_cast<double>(count);
}

/// How often `from` doubles on the way to `size`, counting no further than `to`.
[[gnu::always_inline]] inline double doublings(double size, double from, double to) {
  double const at = quick_log2(size);
  double const least = quick_log2(from);
  double const most = quick_log2(to);
  return (std::abs(at - least) - std::abs(at - most) + (most - least)) / 2;  // Without a branch.
}

[[gnu::always_inline]] inline double above(double size, double limit) {
  return static_cast<double>(size > limit);
}

/// 1 unless `size` is a multiple of `unit`.
[[gnu::always_inline]] inline double ragged(double size, double unit) {
  return above(units_in(size, unit) * unit, size);
}

/// The blocks of a grid, and how many of them the work would fill.
struct grid {
  double blocks = 1;
  double filled = 1;

  friend grid operator*(grid a, grid b) { return {a.blocks * b.blocks, a.filled * b.filled}; }
};

[[gnu::always_inline]] inline grid tiles(double size, double tile) {
  return {units_in(size, tile), size / tile};
}

/// The doublings of time that go to partial tiles, and to a partial last wave of `slots` blocks.
[[gnu::always_inline]] inline double waste(grid work, double slots = 1) {
  return quick_log2(units_in(work.blocks, slots) * slots / work.filled);
}

}  // namespace tourney::terms
