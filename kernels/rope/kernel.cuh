#pragma once

#include <tourney/family.cuh>

#include "kernels/streaming/memory.cuh"
#include "kernels/streaming/residency.cuh"

TOURNEY_EMBED_SOURCE(rope_source);

// One launch does q and k, whose heads are numbered as one list. A thread takes a pack from the
// first half of a head's vector and its partner from the second, and uses its cos and sin for
// `heads` heads. threadIdx is (pack, position) and blockIdx is (positions, heads, batch).
namespace rope_kernel {

using namespace streaming;

template <int DefaultPackBytes, int DefaultHeads>
struct basic_variant {
  int pack_bytes = DefaultPackBytes;
  int heads = DefaultHeads;
  int positions = 1;
  route load_route = route::past_l1;

  /// The registers in which a thread holds its inputs.
  constexpr int registers() const { return positions * (heads + 2) * 2 * pack_bytes / 4; }
};

using variant = basic_variant<8, 2>;
/// Reads cos and sin less often, for models with many heads.
using many_heads_variant = basic_variant<16, 4>;

struct options {
  int threads = 256;
  eviction load_eviction = eviction::first;
  eviction store_eviction = eviction::normal;
  int resident_threads = no_thread_limit;
};

template <class T>
struct buffers {
  T const* q;
  T const* k;
  T const* cos;
  T const* sin;
  T* q_out;
  T* k_out;
};

struct shape {
  int batch, q_heads, k_heads, length, head_size;
};

template <variant V>
struct tiling {
  static constexpr int pack_bytes = V.pack_bytes;
  static constexpr int heads = V.heads;
  static constexpr int positions = V.positions;
  static constexpr route load_route = V.load_route;
  static constexpr int threads = most_threads(V.registers());
};

// Without the 1, the compiler saves registers by holding some loads back until others arrive.
template <class T, class Tiling>
__global__ void __launch_bounds__(Tiling::threads, 1)
    rotate_heads(buffers<T> b, shape s, l2_policy angles, l2_policy loads, l2_policy stores) {
  using halves = pack<T, Tiling::pack_bytes>;
  struct partners {
    halves low, high;
  };
  unsigned const half = s.head_size / 2;
  unsigned const head_elements = s.length * s.head_size;
  auto const read = [&](T const* from, l2_policy policy) {
    return partners{load<Tiling::load_route, Tiling::pack_bytes>(from, policy),
                    load<Tiling::load_route, Tiling::pack_bytes>(from + half, policy)};
  };

  // Threads past the last position or head repeat its loads, which spares a branch around each.
  auto const position = [&](int p) {
    return (blockIdx.x * Tiling::positions + p) * blockDim.y + threadIdx.y;
  };
  auto const in_head = [&](int p) {
    return min(position(p), s.length - 1) * s.head_size + threadIdx.x * halves::size;
  };
  int const first_head = blockIdx.y * Tiling::heads;
  int const all_heads = s.q_heads + s.k_heads;
  auto const start_of_head = [&](int h, auto* q, auto* k) {
    int const head = min(first_head + h, all_heads - 1);
    bool const of_q = head < s.q_heads;
    unsigned const index =
        of_q ? blockIdx.z * s.q_heads + head : blockIdx.z * s.k_heads + head - s.q_heads;
    return (of_q ? q : k) + std::size_t(index) * head_elements;
  };

  partners cos[Tiling::positions];
  partners sin[Tiling::positions];
  partners x[Tiling::positions][Tiling::heads];
#pragma unroll
  for (int p = 0; p < Tiling::positions; ++p) {
    std::size_t const angle = std::size_t(blockIdx.z) * head_elements + in_head(p);
    cos[p] = read(b.cos + angle, angles);
    sin[p] = read(b.sin + angle, angles);
#pragma unroll
    for (int h = 0; h < Tiling::heads; ++h) {
      x[p][h] = read(start_of_head(h, b.q, b.k) + in_head(p), loads);
    }
  }

#pragma unroll
  for (int p = 0; p < Tiling::positions; ++p) {
    auto const cos1 = cos[p].low.widen(), cos2 = cos[p].high.widen();
    auto const sin1 = sin[p].low.widen(), sin2 = sin[p].high.widen();
#pragma unroll
    for (int h = 0; h < Tiling::heads; ++h) {
      auto const x1 = x[p][h].low.widen(), x2 = x[p][h].high.widen();
      auto const y1 = halves::of([&](int i) { return x1[i] * cos1[i] - x2[i] * sin1[i]; });
      auto const y2 = halves::of([&](int i) { return x2[i] * cos2[i] + x1[i] * sin2[i]; });
      T* const to = start_of_head(h, b.q_out, b.k_out) + in_head(p);
      if (position(p) < s.length && first_head + h < all_heads) {
        store(to, y1, stores);
        store(to + half, y2, stores);
      }
    }
  }
}

}  // namespace rope_kernel
