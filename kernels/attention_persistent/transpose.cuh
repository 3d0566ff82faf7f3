#pragma once

// fp8 products cannot transpose V, so a launch before them does. Every item of a head reads the
// result, where each would otherwise spend its own shared memory bandwidth on the same work.

#include <cstddef>
#include <cstdint>
#include <tourney/family.cuh>

TOURNEY_EMBED_SOURCE(persistent_attention_transpose_source);

namespace attention_kernel::persistent {

/// From [streams, length, head_size] to [streams, panels, width, panel_keys], padded with zeros.
struct transposition {
  static constexpr int block_threads = 256;
  static constexpr int thread_keys = 16;
  static constexpr int thread_columns = 4;

  std::uint32_t const* from;
  uint4* to;
  std::size_t threads;
  int panels;
  int length;
  int head_size;
};

/// Of every 16 keys, key 8h + 2t + e lands in place 4t + 2h + e, as its weight does in
/// `exponentiate`.
template <class Tiling>
__global__ __launch_bounds__(transposition::block_threads) void transpose_values(
    transposition job) {
  constexpr int keys = transposition::thread_keys;
  constexpr int columns = transposition::thread_columns;
  constexpr int row_threads = Tiling::panel_keys / keys;
  constexpr int panel_threads = row_threads * Tiling::width / columns;
  std::size_t const thread = std::size_t{blockIdx.x} * transposition::block_threads + threadIdx.x;
  if (thread >= job.threads) return;
  unsigned const panel = thread / panel_threads;
  int const along = thread % row_threads;
  int const column = thread % panel_threads / row_threads * columns;
  int const first_key = panel % job.panels * Tiling::panel_keys + along * keys;
  std::size_t const first_row = std::size_t{panel / job.panels} * job.length + first_key;

  std::uint32_t rows[keys];
#pragma unroll
  for (int key = 0; key < keys; ++key) {
    bool const inside = first_key + key < job.length && column < job.head_size;
    rows[key] = inside ? job.from[((first_row + key) * job.head_size + column) / columns] : 0;
  }
#pragma unroll
  for (int byte = 0; byte < columns; ++byte) {
    auto const pair = [&](int key) {
      return __byte_perm(rows[key], rows[key + 1], 0x40 + 0x11 * byte);
    };
    auto const word = [&](int t) { return __byte_perm(pair(2 * t), pair(8 + 2 * t), 0x5410); };
    std::size_t const row = std::size_t{panel} * Tiling::width + column + byte;
    job.to[row * row_threads + along] = {word(0), word(1), word(2), word(3)};
  }
}

}  // namespace attention_kernel::persistent
