#pragma once

// What it takes to run one of CUB's device algorithms under a tuning policy of our choosing.

#include <cstddef>
#include <cub/util_device.cuh>
#include <cub/version.cuh>
#include <tourney/family.cuh>

static_assert(CUB_MAJOR_VERSION == 3 && CUB_MINOR_VERSION <= 2,
              "tourney: the CUB families use the dispatch layer of CUB 3.0 to 3.2, which changes "
              "from release to release; build them with CUDA 13.0 to 13.2");

namespace cub_common {

/// Where CUB would scale a policy's sizes by the element's, several knob values would be one
/// kernel.
template <int Threads, int Items>
struct unscaled {
  static constexpr int BLOCK_THREADS = Threads;
  static constexpr int ITEMS_PER_THREAD = Items;
};

/// A policy hub that gives every GPU the same `Policies`.
template <class Policies>
struct hub {
  struct MaxPolicy : Policies, cub::ChainedPolicy<500, MaxPolicy, MaxPolicy> {};
};

inline constexpr int static_shared_bytes = 48 * 1024;

/// The shared memory in which a block transposes its tile. CUB pads rows that would conflict.
constexpr int exchange_bytes(int threads, int items, int item_bytes) {
  bool const padded = items > 4 && (items & (items - 1)) == 0;
  return threads / 32 * items * (padded ? 33 : 32) * item_bytes;
}

/// CUB's two calls of `run(storage, bytes, stream)`: one now, which sizes its temporary storage,
/// and one at each launch.
template <class Run>
tourney::launcher with_storage(tourney::scratch& workspace, Run run) {
  std::size_t bytes = 0;
  tourney::check_cuda(run(nullptr, bytes, nullptr), "sizing CUB's temporary storage");
  void* const storage = workspace.take<char>(bytes);
  return [=](cudaStream_t stream) {
    std::size_t given = bytes;
    tourney::check_cuda(run(storage, given, stream), "launching CUB");
  };
}

/// The base of a family whose `prepare` returns `with_storage`.
struct dispatched {
  using options = tourney::no_options;

  template <auto Variant>
  static void launch(tourney::launcher const& ready, cudaStream_t stream) {
    ready(stream);
  }
};

}  // namespace cub_common
