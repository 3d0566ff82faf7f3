#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstring>

/// What the estimates of an exported header are made of. `export` fits them with the same
/// functions.
namespace tourney::terms {

/// The base-2 logarithm of a number from 1 up, within 0.002. Unlike the library's, it is inlined,
/// so that estimates share it, and no new version of the library can change a choice.
inline double quick_log2(double value) {
  std::uint64_t bits = 0;
  std::memcpy(&bits, &value, sizeof bits);
  auto const fraction = static_cast<double>(static_cast<std::int64_t>(bits << 12 >> 12)) * 0x1p-52;
  return static_cast<int>(bits >> 52) - 1023 +
         fraction * (1.42286 + fraction * (-0.58208 + fraction * 0.15922));
}

/// How often `from` doubles on the way to `size`, counting no further than `to`.
inline double doublings(double size, double from, double to) {
  return quick_log2(std::min(std::max(size, from), to) / from);
}

inline double above(double size, double limit) { return size > limit ? 1 : 0; }

/// 1 unless `size` is a multiple of `unit`.
inline double ragged(double size, double unit) {
  return std::ceil(size / unit) * unit > size ? 1 : 0;
}

/// The blocks of a grid, and how many of them the work would fill.
struct grid {
  double blocks = 1;
  double filled = 1;

  friend grid operator*(grid a, grid b) { return {a.blocks * b.blocks, a.filled * b.filled}; }
};

inline grid tiles(double size, double tile) { return {std::ceil(size / tile), size / tile}; }

/// The doublings of time that go to partial tiles, and to a partial last wave of `slots` blocks.
inline double waste(grid work, double slots = 1) {
  return quick_log2(std::ceil(work.blocks / slots) * slots / work.filled);
}

}  // namespace tourney::terms
