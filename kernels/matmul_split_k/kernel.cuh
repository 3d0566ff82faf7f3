#pragma once

// C[m][n] = A[m][k] · B in a 16-bit type, for a small C and a long k, in one launch. Each block
// sums a share of k for one tile. The blocks of a cluster add their sums through distributed shared
// memory, and the clusters of a tile add theirs through L2. The order of all additions is fixed.

#include <tourney/family.cuh>

#include "kernels/hopper/cluster.cuh"
#include "kernels/hopper/fragments.cuh"
#include "kernels/hopper/prefetch.cuh"
#include "kernels/hopper/tile_pipeline.cuh"

TOURNEY_EMBED_SOURCE(matmul_split_k_source);

namespace matmul_split_k_kernel {

using namespace hopper;

struct variant {
  int tile_m = 64;
  int tile_n = 64;
  int tile_k = 64;
  loader load = loader::tma;
};

struct options {
  int splits = 16;
  int cluster = 4;
  int stages = 4;
};

/// In front of the pipeline's memory: a tile of fp32 sums, one quad per thread, and a barrier.
constexpr int exchange_bytes(variant v) { return v.tile_m * v.tile_n * 4 + 3072; }
constexpr tile_shape tile_of(variant v) { return {v.tile_m, v.tile_n, v.tile_k}; }
constexpr int shared_bytes(variant v, int stages) {
  return exchange_bytes(v) + tile_of(v).shared_bytes(stages);
}

/// Sums travel as quads: four adjacent accumulators of a thread, a 2 × 2 piece of the tile.
template <class T, layout LayoutB, variant V>
struct tiling {
  using element = T;
  static constexpr int m = V.tile_m, n = V.tile_n, k = V.tile_k;
  static constexpr int holders = 2 * m;  // Threads whose accumulators are rows of the tile.
  static constexpr int quads = m * n / 4;
  using pipeline = tile_pipeline<T, m, n, k, V.load, LayoutB>;
};

/// The grid is splits × tile columns × tile rows.
struct problem {
  int stages;
  int cluster_log2;
  int slice_log2;   // A slice is the run of quads that one block gathers from all clusters.
  int split_steps;  // Stages of k for each split; the first `long_splits` take one more.
  int long_splits;
  std::uint16_t* c;
  uint4* mail;  // [tile][cluster][quad]. Zero means "not yet written".
  operands in;
};

template <class Tiling>
struct storage {
  float4 inbox[Tiling::quads];
  float4 gathered[warpgroup_threads];
  mbarrier delivered;
  alignas(1024) unsigned char pipeline[1024];  // The start of it.
};

template <class Tiling>
__device__ __forceinline__ tile_job own_job(problem const& p) {
  int const split = blockIdx.x;
  int const top = blockIdx.z * Tiling::m;
  int const left = blockIdx.y * Tiling::n;
  auto const start = [&](int s) { return (s * p.split_steps + min(s, p.long_splits)) * Tiling::k; };
  return {top, left, 0, start(split), start(split + 1)};
}

__device__ __forceinline__ void operator+=(float4& sum, float4 term) {
  sum = {sum.x + term.x, sum.y + term.y, sum.z + term.z, sum.w + term.w};
}

/// Adds up `count` quads that are `stride` apart.
__device__ __forceinline__ float4 add_up(float4 const* terms, int count, int stride) {
  float4 sum{};
#pragma unroll 4
  for (int i = 0; i < count; ++i) sum += terms[i * stride];
  return sum;
}

template <class Tiling>
__device__ __forceinline__ void store_quad(problem const& p, unsigned quad, float4 sum) {
  unsigned const thread = quad % Tiling::holders;
  int const row = blockIdx.z * Tiling::m + thread / 32 * 16 + thread % 32 / 4;
  int const col = blockIdx.y * Tiling::n + quad / Tiling::holders * 8 + thread % 4 * 2;
  if (col >= p.in.n) return;
  auto* const pair = reinterpret_cast<std::uint32_t*>(p.c + std::size_t(row) * p.in.n + col);
  if (row < p.in.m) pair[0] = pack<typename Tiling::element>(sum.x, sum.y);
  if (row + 8 < p.in.m) pair[4 * p.in.n] = pack<typename Tiling::element>(sum.z, sum.w);
}

/// Each word of mail is its own flag, so it needs no fence and no counter. +0 is sent as −0.
__device__ __forceinline__ void post(uint4* to, float4 sum) {
  auto const word = [](float value) { return value == 0 ? 1U << 31 : __float_as_uint(value); };
  asm volatile("st.relaxed.gpu.global.v4.u32 [%0], {%1, %2, %3, %4};" ::"l"(to), "r"(word(sum.x)),
               "r"(word(sum.y)), "r"(word(sum.z)), "r"(word(sum.w))
               : "memory");
}

__device__ __forceinline__ float4 peek(uint4 const* from) {
  float4 sum;
  asm volatile("ld.relaxed.gpu.global.v4.f32 {%0, %1, %2, %3}, [%4];"
               : "=f"(sum.x), "=f"(sum.y), "=f"(sum.z), "=f"(sum.w)
               : "l"(from)
               : "memory");
  return sum;
}

__device__ __forceinline__ bool is_posted(float4 sum) {
  return min(min(__float_as_uint(sum.x), __float_as_uint(sum.y)),
             min(__float_as_uint(sum.z), __float_as_uint(sum.w))) != 0;
}

/// Waits for mail[first], mail[first + stride], … below `end`, adds them up, and clears them.
__device__ __forceinline__ float4 collect(uint4* mail, int first, int stride, int end) {
  constexpr int batch = 4;
  constexpr int patience = 1 << 22;  // Seconds' worth of polls.
  float4 sum{};
#pragma unroll 1
  for (; first < end; first += batch * stride) {
    float4 terms[batch] = {};
    for (int polls = 0;; ++polls) {
      bool complete = true;
#pragma unroll
      for (int i = 0; i < batch; ++i) {
        if (first + i * stride < end) terms[i] = peek(mail + first + i * stride);
      }
#pragma unroll
      for (int i = 0; i < batch; ++i) complete &= first + i * stride >= end || is_posted(terms[i]);
      if (complete) break;
      if (polls == patience) __trap();
    }
#pragma unroll
    for (int i = 0; i < batch; ++i) {
      sum += terms[i];
      if (first + i * stride < end) mail[first + i * stride] = {};
    }
  }
  return sum;
}

/// Block r of a cluster receives the r-th share of every block's quads.
template <class Tiling>
__device__ __forceinline__ void scatter(problem const& p, storage<Tiling>& shared,
                                        float const (&sums)[Tiling::n / 2], int rank) {
  int const share = Tiling::quads >> p.cluster_log2;
  if (threadIdx.x >= Tiling::holders) return;
#pragma unroll
  for (int i = 0; i < Tiling::n / 8; ++i) {
    unsigned const quad = i * Tiling::holders + threadIdx.x;
    float4 const value{sums[4 * i], sums[4 * i + 1], sums[4 * i + 2], sums[4 * i + 3]};
    if (p.cluster_log2 == 0) {
      shared.inbox[quad] = value;
    } else {
      send(&shared.inbox[rank * share + (quad & (share - 1))], value, shared.delivered,
           (quad << p.cluster_log2) / Tiling::quads);
    }
  }
}

/// Every block finishes some slices of the tile. It waits for blocks of its own tile only, and the
/// host never asks for more of those than the GPU runs at once.
template <class Tiling>
__device__ __forceinline__ void gather(problem const& p, storage<Tiling>& shared, uint4* mail,
                                       int clusters) {
  int const slice = 1 << p.slice_log2;
  int const teams = warpgroup_threads >> p.slice_log2;
  int const offset = (threadIdx.x >> p.slice_log2) * Tiling::quads + (threadIdx.x & (slice - 1));
#pragma unroll 1
  for (int first = blockIdx.x * slice; first < Tiling::quads; first += gridDim.x * slice) {
    float4 const sum =
        collect(mail, first + offset, teams * Tiling::quads, clusters * Tiling::quads);
    __syncthreads();
    shared.gathered[threadIdx.x] = sum;
    __syncthreads();
    if (threadIdx.x < slice) {
      store_quad<Tiling>(p, first + threadIdx.x,
                         add_up(shared.gathered + threadIdx.x, min(teams, clusters), slice));
    }
  }
}

template <class Tiling>
__global__ void __launch_bounds__(warpgroup_threads) multiply(__grid_constant__ problem const p) {
  auto& shared = dynamic_shared<storage<Tiling>>();
  bool const clustered = p.cluster_log2 > 0;
  if (threadIdx.x == warp_threads) {
    shared.delivered.init(1);
    shared.delivered.arrive_expecting(sizeof shared.inbox);
    fence_barrier_init();
  }
  typename Tiling::pipeline pipeline(p.in, shared.pipeline, p.stages);
  __syncthreads();
  if (clustered) cluster_arrive_relaxed();

  int const rank = blockIdx.x & ((1 << p.cluster_log2) - 1);
  int const share = Tiling::quads >> p.cluster_log2;
  int const clusters = gridDim.x >> p.cluster_log2;
  uint4* const mail =
      p.mail + std::size_t(blockIdx.z * gridDim.y + blockIdx.y) * clusters * Tiling::quads;
  uint4* const outbox = mail + (blockIdx.x >> p.cluster_log2) * Tiling::quads;
  // A poll that missed L2 would wait for DRAM.
  if (clusters > 1 && threadIdx.x * 8 < share)
    prefetch_line(outbox + rank * share + threadIdx.x * 8);

  float sums[Tiling::n / 2];
  pipeline.multiply(sums, own_job<Tiling>(p));

  if (clustered) cluster_wait();
  scatter(p, shared, sums, rank);
  if (clustered) {
    shared.delivered.wait(0);
  } else {
    __syncthreads();
  }
#pragma unroll 1
  for (int i = threadIdx.x; i < share; i += warpgroup_threads) {
    float4 const sum = add_up(shared.inbox + i, 1 << p.cluster_log2, share);
    if (clusters == 1) {
      store_quad<Tiling>(p, rank * share + i, sum);
    } else {
      post(outbox + rank * share + i, sum);
    }
  }
  if (clusters > 1) gather(p, shared, mail, clusters);
}

}  // namespace matmul_split_k_kernel
