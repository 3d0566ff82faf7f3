#pragma once

// How wgmma finds a matrix in shared memory. Matrices are made of panels, as a swizzled TMA box
// leaves them: rows of `RowBytes` (32, 64 or 128) one after another, aligned to eight rows.

#include "kernels/hopper/shared.cuh"

namespace hopper {

/// Which axis of an operand runs along a row. Only 16-bit types may be `mn_major`.
enum class layout { k_major, mn_major };

/// The fields are those of the PTX ISA's "Matrix Descriptor Format".
template <layout Layout>
struct descriptor {
  std::uint32_t low;
  std::uint32_t high;

  /// The same kind of matrix, `bytes` further on: another k step, other rows, or another stage.
  __device__ __forceinline__ descriptor operator+(int bytes) const {
    return {low + (bytes >> 4), high};
  }

  [[nodiscard]] __device__ __forceinline__ std::uint64_t bits() const {
    return std::uint64_t{high} << 32 | low;
  }
};

namespace detail {

template <layout Layout, int RowBytes>
__device__ __forceinline__ descriptor<Layout> describe(void const* start, int leading_bytes) {
  static_assert(RowBytes == 32 || RowBytes == 64 || RowBytes == 128);
  constexpr std::uint32_t swizzle = RowBytes == 128 ? 1 : RowBytes == 64 ? 2 : 3;
  constexpr std::uint32_t eight_rows = 8 * RowBytes;
  return {(shared_address(start) & 0x3ffff) >> 4 | leading_bytes >> 4 << 16,
          eight_rows >> 4 | swizzle << 30};
}

}  // namespace detail

/// A[m][k] or B[n][k]. The next k step is 32 bytes on, until the row ends and a new panel starts.
template <int RowBytes>
__device__ __forceinline__ descriptor<layout::k_major> k_major(void const* start) {
  return detail::describe<layout::k_major, RowBytes>(start, 0);
}

/// A[k][m] or B[k][n]. The next k step is 16 rows on. An operand wider than a row continues in
/// further panels, `panel_bytes` apart.
template <int RowBytes>
__device__ __forceinline__ descriptor<layout::mn_major> mn_major(void const* start,
                                                                 int panel_bytes = 0) {
  return detail::describe<layout::mn_major, RowBytes>(start, panel_bytes);
}

}  // namespace hopper
