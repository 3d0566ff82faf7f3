#pragma once

// The device side of kernels that reduce each row and then rewrite it. A team of threads, from one
// lane to a cluster of blocks, shares a row. It takes the row in chunks of `vectors` packs a
// thread, so a row that fits the team's registers is one chunk.

#include <array>
#include <cstddef>

#include "kernels/streaming/cluster.cuh"
#include "kernels/streaming/memory.cuh"

namespace streaming {

inline constexpr int warp_size = 32;

/// What a kernel must cope with. Each case includes the one before, and costs more code.
enum class row_case {
  resident,  ///< Rows are one chunk, in one block.
  chunked,   ///< Rows may be longer, or spread over a cluster.
  ragged     ///< Rows may also start and end inside a pack.
};

/// A team is blockDim.x threads in each of `cluster` blocks. A block holds blockDim.y teams.
struct row_layout {
  static constexpr int largest_cluster = 8;
  static constexpr unsigned alignment = 16;  ///< Of a ragged row's first pack, in bytes.

  int rows, cols;
  int chunks;
  int cluster_log2;
  l2_policy loads, stores;
  read_ahead ahead;
};

/// For a shuffle and a few instructions more, this allows the largest clusters, and lets a team
/// start on a sector or a line of the cache.
struct full_row_layout : row_layout {
  static constexpr int largest_cluster = 16;
  unsigned alignment = row_layout::alignment;
};

/// Combines `value` over each aligned group of `lanes` lanes, a power of two.
template <class Combine>
__device__ float across_lanes(float value, int lanes, Combine combine) {
#pragma unroll
  for (int distance = 1; distance < warp_size; distance *= 2) {
    // A branch around each shuffle would take longer than the spare ones do.
    float const both = combine(value, __shfl_xor_sync(~0U, value, distance));
    value = distance < lanes ? both : value;
  }
  return value;
}

__device__ inline float lane_sum(float value, int lanes) {
  return across_lanes(value, lanes, [](float a, float b) { return a + b; });
}

__device__ inline float lane_max(float value, int lanes) {
  return across_lanes(value, lanes, [](float a, float b) { return fmaxf(a, b); });
}

/// One thread's part of a row. Packs lie on the tensor's 16-byte grid whatever the row's length,
/// so a ragged row's first and last packs reach past it, though never past the tensor's own.
template <class T, class Summary, int Vectors, row_case Case, class Layout>
class row_share {
 public:
  using packs = std::array<pack<T>, Vectors>;
  static constexpr int width = pack<T>::size;

  __device__ explicit row_share(Layout const& layout) : layout_(layout) {
    int const row = (blockIdx.x >> cluster_log2()) * blockDim.y + threadIdx.y;
    start_ = std::size_t(row) * layout.cols;
    first_ = (rank() * Vectors * blockDim.x + threadIdx.x) * width;
    int const lead = Case == row_case::ragged ? layout.alignment / sizeof(T) : width;
    if constexpr (Case == row_case::ragged) first_ -= int(start_ & (lead - 1));
    // Teams past the last row touch no memory, but still meet the block's barrier.
    end_ = row < layout.rows ? layout.cols : -lead;
    if (blocks() > 1) exchange().open(blocks());
  }

  __device__ int last_chunk() const { return Case == row_case::resident ? 0 : layout_.chunks - 1; }

  /// Reads a chunk for the last time. Elements outside the row are `padding`.
  __device__ packs load(T const* x, int chunk, float padding) const {
    return load(x, chunk, padding, layout_.loads);
  }

  /// Reads a chunk that will be read again, and so should stay in L2.
  __device__ packs peek(T const* x, int chunk, float padding) const {
    return load(x, chunk, padding, l2_policy(eviction::normal));
  }

  __device__ void read_ahead(T const* x) const { layout_.ahead(x, layout_.loads); }

  /// The entries of a per-column array that go with a pack. Every row reads them, so L1 keeps them.
  __device__ pack<T> load_columns(T const* array, int chunk, int vector) const {
    int const at = column(chunk, vector);
    if constexpr (Case == row_case::ragged) {
      return pack<T>::of([&](int i) { return holds(at + i) ? float(__ldg(array + at + i)) : 0; });
    } else {
      return bits_as<pack<T>>(__ldg(reinterpret_cast<uint4 const*>(array + (at < end_ ? at : 0))));
    }
  }

  __device__ packs load_columns(T const* array, int chunk) const {
    packs values;
#pragma unroll
    for (int v = 0; v < Vectors; ++v) values[v] = load_columns(array, chunk, v);
    return values;
  }

  __device__ void store(T* y, int chunk, int vector, pack<T> const& values) const {
    int const at = column(chunk, vector);
    T* const to = y + start_ + at;
    if (is_cut(at)) {
      auto const elements = bits_as<std::array<T, width>>(values);
#pragma unroll
      for (int i = 0; i < width; ++i) {
        if (holds(at + i)) to[i] = elements[i];
      }
    } else if (at < end_) {
      streaming::store(to, values, layout_.stores);
    }
  }

  /// The whole row's summary from each thread's own. All threads call it, once. `Summary{}` stands
  /// for no elements, and `across(lanes)` merges the summaries of a group of lanes.
  __device__ Summary reduce(Summary own) const {
    own = own.across(min(int(blockDim.x), warp_size));
    int const lane = threadIdx.x % warp_size;
    if (int const warps = blockDim.x / warp_size; warps > 1) {
      __shared__ Summary of_warp[warp_size];
      Summary* const team = of_warp + threadIdx.y * warps;
      if (lane == 0) team[threadIdx.x / warp_size] = own;
      __syncthreads();
      own = (lane < warps ? team[lane] : Summary{}).across(warp_size);
    }
    if (blocks() > 1) {
      Summary const* const of_block = exchange().all_gather(own, rank(), blocks());
      int const from = lane % Layout::largest_cluster;
      own = (from < blocks() ? of_block[from] : Summary{}).across(Layout::largest_cluster);
    }
    return own;
  }

 private:
  __device__ static cluster_exchange<Summary, Layout::largest_cluster>& exchange() {
    __shared__ cluster_exchange<Summary, Layout::largest_cluster> instance;
    return instance;
  }

  __device__ int cluster_log2() const {
    return Case == row_case::resident ? 0 : layout_.cluster_log2;
  }
  __device__ int blocks() const { return 1 << cluster_log2(); }
  __device__ int rank() const { return blockIdx.x & (blocks() - 1); }

  __device__ int column(int chunk, int vector) const {
    return first_ + (chunk * blocks() * Vectors + vector) * int(blockDim.x) * width;
  }
  __device__ bool holds(int at) const { return at >= 0 && at < end_; }
  __device__ bool is_cut(int at) const {
    return Case == row_case::ragged && (at < 0 || at + width > end_);
  }

  __device__ packs load(T const* x, int chunk, float padding, l2_policy policy) const {
    packs values;
#pragma unroll
    for (int v = 0; v < Vectors; ++v) {
      int const at = column(chunk, v);
      values[v] = pack<T>::of([=](int) { return padding; });
      if (at < end_) values[v] = streaming::load<route::past_l1>(x + start_ + at, policy);
    }
    // A loop of its own, so that no load waits for the one before.
#pragma unroll
    for (int v = 0; v < Vectors; ++v) {
      if (int const at = column(chunk, v); is_cut(at)) {
        auto const read = values[v].widen();
        values[v] = pack<T>::of([&](int i) { return holds(at + i) ? read[i] : padding; });
      }
    }
    return values;
  }

  Layout const& layout_;
  std::size_t start_;  // The row's offset in the tensor.
  int first_;          // The column of this thread's first pack.
  int end_;
};

}  // namespace streaming
