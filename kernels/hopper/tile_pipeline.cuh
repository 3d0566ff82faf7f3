#pragma once

// One warpgroup that both loads and multiplies a small tile: for kernels that last a few
// microseconds, where the latency of the first loads matters more than the steady state.

#include "kernels/hopper/ring.cuh"
#include "kernels/hopper/tensor_map.cuh"
#include "kernels/hopper/tma.cuh"
#include "kernels/hopper/warps.cuh"
#include "kernels/hopper/wgmma.cuh"

namespace hopper {

/// TMA costs few instructions, but must first fetch a tensor map. cp.async starts at once.
enum class loader { tma, cp_async };

struct tile_shape {
  int m, n, k;

  static constexpr int max_stages = 16;

  /// wgmma always reads 64 rows of A. A shorter tile ignores the results of the extra ones, but
  /// they must lie in shared memory.
  [[nodiscard]] constexpr int shared_bytes(int stages) const {
    return 1024 + stages * (m + n) * k * 2 + (64 - m) * 128;
  }
  [[nodiscard]] constexpr int b_panel() const { return n < 64 ? n : 64; }
};

/// Row-major A[m][k], and one or more B of a 16-bit type: [k][n], or [n][k] if `k_major`.
struct operands {
  std::uint16_t const* a;
  std::uint16_t const* b;
  int m, k, n;
  CUtensorMap a_map, b_map;

  operands(void const* left, void const* right, int rows, int depth, int cols, int matrices,
           tile_shape tile, layout of_b = layout::mn_major)
      : a(static_cast<std::uint16_t const*>(left)),
        b(static_cast<std::uint16_t const*>(right)),
        m(rows),
        k(depth),
        n(cols),
        a_map(tensor_map(a, {{k, 64}, {m, tile.m}}, 128)),
        b_map(of_b == layout::k_major
                  ? tensor_map(b, {{k, 64}, {n, tile.n}, {matrices, 1}}, 128)
                  : tensor_map(b, {{n, tile.b_panel()}, {k, tile.k}, {matrices, 1}},
                               tile.b_panel() * 2)) {}
};

/// A tile of A · B[matrix], summed along k from `first` to `end`, in at least one stage.
struct tile_job {
  int top, left, matrix;
  int first, end;
};

template <class T, int M, int N, int K, loader Loader, layout LayoutB = layout::mn_major>
class tile_pipeline {
 public:
  /// `memory` is aligned to 1024 bytes, and has `tile_shape::shared_bytes(stages)`.
  __device__ __forceinline__ tile_pipeline(operands const& in, unsigned char* memory, int stages)
      : in_(in), full_(reinterpret_cast<mbarrier*>(memory)), stages_(memory + 1024), at_{stages} {
    if (warp_ == 0 && elect_one()) {
      if constexpr (Loader == loader::tma) {
        prefetch_map(in.a_map);
        prefetch_map(in.b_map);
      }
#pragma unroll
      for (int stage = 0; stage < tile_shape::max_stages; ++stage) {
        full_[stage].init(Loader == loader::tma ? 1 : warpgroup_threads);
      }
      fence_barrier_init();
    }
  }

  /// The block must synchronize before each call.
  __device__ __forceinline__ void multiply(float (&sums)[N / 2], tile_job const& job) {
    int ahead = job.first;
    ring_cursor filling = at_;
#pragma unroll 1
    do {
      load(job, ahead, filling.stage);
      filling.advance();
      ahead += K;
    } while (ahead < job.end && filling.stage != at_.stage);

    int depth = job.first;
#pragma unroll 1
    do {
      full_[at_.stage].wait(at_.parity);
      if constexpr (Loader == loader::cp_async) fence_async_shared();
      multiply_stage(sums, depth != job.first);
      if (ahead < job.end) {
        wgmma_wait<0>();
        __syncthreads();
        load(job, ahead, at_.stage);
        ahead += K;
      }
      at_.advance();
      depth += K;
    } while (depth < job.end);
    wgmma_wait<0>();
    pin(sums);
  }

 private:
  static constexpr bool b_by_rows = LayoutB == layout::k_major;
  static constexpr int a_bytes = M * K * 2;
  static constexpr int stage_bytes = (M + N) * K * 2;
  static constexpr int b_panel = tile_shape{M, N, K}.b_panel();

  __device__ __forceinline__ void multiply_stage(float (&sums)[N / 2], bool accumulate) {
    unsigned char const* const stage = stages_ + at_.stage * stage_bytes;
    auto const a = k_major<128>(stage);
    auto const b = [&](int i) {
      if constexpr (b_by_rows) {
        return k_major<128>(stage + a_bytes) + (i / 64 * N * 128 + i % 64 * 2);
      } else {
        return mn_major<b_panel * 2>(stage + a_bytes, K * b_panel * 2) + i * b_panel * 2;
      }
    };
    wgmma_fence();
#pragma unroll
    for (int i = 0; i < K; i += 16) {
      wgmma<T>(sums, a + (i / 64 * M * 128 + i % 64 * 2), b(i), accumulate || i > 0);
    }
    wgmma_commit();
  }

  __device__ __forceinline__ void load(tile_job const& job, int depth, int stage) {
    unsigned char* const a = stages_ + stage * stage_bytes;
    unsigned char* const b = a + a_bytes;
    mbarrier& arrived = full_[stage];
    if constexpr (Loader == loader::cp_async) {
      copy<M, K, 64>(a, in_.a, in_.m, in_.k, job.top, depth);
      auto const* const matrix = in_.b + std::size_t(job.matrix) * in_.k * in_.n;
      if constexpr (b_by_rows) {
        copy<N, K, 64>(b, matrix, in_.n, in_.k, job.left, depth);
      } else {
        copy<K, N, b_panel>(b, matrix, in_.k, in_.n, depth, job.left);
      }
      asm volatile("cp.async.mbarrier.arrive.noinc.shared.b64 [%0];" ::"r"(arrived.address())
                   : "memory");
    } else if (warp_ == 0 && elect_one()) {
      arrived.arrive_expecting(stage_bytes);
#pragma unroll
      for (int i = 0; i < K; i += 64) {
        tma_load(a + i * M * 2, in_.a_map, {depth + i, job.top}, arrived);
        if constexpr (b_by_rows) {
          tma_load(b + i * N * 2, in_.b_map, {depth + i, job.left, job.matrix}, arrived);
        }
      }
#pragma unroll
      for (int i = 0; i < N && !b_by_rows; i += b_panel) {
        tma_load(b + i * K * 2, in_.b_map, {job.left + i, depth, job.matrix}, arrived);
      }
    }
  }

  /// Does what TMA would: a box of a matrix goes into swizzled panels, with zeros past its edges.
  template <int Rows, int Cols, int Panel>
  __device__ __forceinline__ static void copy(unsigned char* to, std::uint16_t const* matrix,
                                              int rows, int cols, int top, int left) {
    constexpr int row_threads = Panel / 8;
    constexpr int pass_rows = warpgroup_threads / row_threads;
    int const row = threadIdx.x / row_threads;
    int const col = threadIdx.x % row_threads * 8;
    std::uint32_t const target = shared_address(to) + swizzled<Panel * 2>(row, col * 2);
    auto const* const source = matrix + std::size_t(top + row) * cols + (left + col);
#pragma unroll
    for (int down = 0; down < Rows; down += pass_rows) {
#pragma unroll
      for (int across = 0; across < Cols; across += Panel) {
        bool const outside = down >= rows - top - row || across >= cols - left - col;
        asm volatile(
            "{ .reg .pred p; setp.ne.b32 p, %2, 0; cp.async.cg.shared.global [%0], [%1], 16, p; "
            "}" ::"r"(target + (across * Rows + down * Panel) * 2),
            "l"(source + std::size_t(down) * cols + across), "r"(int{outside})
            : "memory");
      }
    }
  }

  operands const& in_;
  mbarrier* full_;
  unsigned char* stages_;
  ring_cursor at_;
  int warp_ = warp_index();
};

}  // namespace hopper
