#pragma once

#include <tourney/family.cuh>

#include "kernels/streaming/memory.cuh"
#include "kernels/streaming/residency.cuh"

TOURNEY_EMBED_SOURCE(swiglu_source);

// The tensors are taken as flat arrays. Each block does one tile of threads * vectors packs, and
// issues all of its loads before it computes.
namespace swiglu_kernel {

using namespace streaming;

enum class sigmoid_by { exp2, tanh };

struct variant {
  int pack_bytes = 16;
  int vectors = 2;
  sigmoid_by sigmoid = sigmoid_by::exp2;

  /// The registers in which a thread holds its inputs.
  constexpr int registers() const { return vectors * 2 * pack_bytes / 4; }
};

struct options {
  int threads = 256;
  int resident_threads = no_thread_limit;
  eviction load_eviction = eviction::first;
  eviction store_eviction = eviction::normal;
  int read_ahead_kib = 0;
};

template <class T>
struct arguments {
  T const* a;
  T const* b;
  T* y;
  std::size_t count;
  l2_policy loads, stores;
  read_ahead ahead;
};

template <sigmoid_by Method>
__device__ float silu(float x) {
  if constexpr (Method == sigmoid_by::exp2) {
    return __fdividef(x, 1 + fast_exp2(-log2_e * x));
  } else {
    float const half = x / 2;
    float slope;
    asm("tanh.approx.f32 %0, %1;" : "=f"(slope) : "f"(half));
    return fmaf(half, slope, half);
  }
}

template <variant V, class T = __half>
struct tiling {
  using element = T;
  static constexpr int pack_bytes = V.pack_bytes;
  static constexpr int vectors = V.vectors;
  static constexpr sigmoid_by sigmoid = V.sigmoid;
  static constexpr int threads = most_threads(V.registers());
};

// Without the 1, the compiler saves registers by holding some loads back until others arrive.
template <class Tiling>
__global__ void __launch_bounds__(Tiling::threads, 1)
    gate_tiles(__grid_constant__ arguments<typename Tiling::element> const args) {
  using halves = pack<typename Tiling::element, Tiling::pack_bytes>;
  constexpr int vectors = Tiling::vectors;
  args.ahead(args.a, args.loads);
  args.ahead(args.b, args.loads);

  // Threads past the last whole pack read the first one, which spares a branch around each load.
  std::size_t const first = std::size_t(blockIdx.x) * blockDim.x * vectors + threadIdx.x;
  auto const is_whole = [&](int v) { return first + v * blockDim.x < args.count / halves::size; };
  auto const offset = [&](int v) {
    return is_whole(v) ? (first + v * blockDim.x) * halves::size : 0;
  };

  halves a[vectors];
  halves b[vectors];
#pragma unroll
  for (int v = 0; v < vectors; ++v) {
    a[v] = load<route::past_l1, Tiling::pack_bytes>(args.a + offset(v), args.loads);
    b[v] = load<route::past_l1, Tiling::pack_bytes>(args.b + offset(v), args.loads);
  }
#pragma unroll
  for (int v = 0; v < vectors; ++v) {
    auto const gate = a[v].widen();
    auto const value = b[v].widen();
    auto const y = halves::of([&](int i) { return silu<Tiling::sigmoid>(gate[i]) * value[i]; });
    if (is_whole(v)) store(args.y + offset(v), y, args.stores);
  }

  // The few elements past the last whole pack.
  if (blockIdx.x == 0 && threadIdx.x < args.count % halves::size) {
    std::size_t const at = args.count - 1 - threadIdx.x;
    args.y[at] = silu<Tiling::sigmoid>(args.a[at]) * float(args.b[at]);
  }
}

}  // namespace swiglu_kernel
