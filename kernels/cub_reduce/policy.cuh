#pragma once

// cub::DeviceReduce::Sum, with its tuning policy taken from a variant. A grid of five times the
// resident blocks strides over the tiles, and a second launch adds up the blocks' sums.

#include <cub/device/dispatch/dispatch_reduce.cuh>

#include "kernels/cub_common/dispatch.cuh"

TOURNEY_EMBED_SOURCE(cub_reduce_source);

namespace cub_reduce {

using plus = cuda::std::plus<>;

#if CUB_VERSION < 300100
using identity = cuda::std::__identity;
#else
using identity = cuda::std::identity;
#endif

/// The defaults are CUB's own tuning for sm_90, which is the one for sm_60.
template <class T>
struct variant {
  using shipped =
      typename cub::detail::reduce::policy_hub<T, unsigned, plus>::Policy600::ReducePolicy;

  int threads = shipped::BLOCK_THREADS;
  int items = shipped::ITEMS_PER_THREAD;
  int vector = shipped::VECTOR_LOAD_LENGTH;
  cub::BlockReduceAlgorithm algorithm = shipped::BLOCK_ALGORITHM;
  cub::CacheLoadModifier load = shipped::LOAD_MODIFIER;
};

template <class T, variant<T> V>
using agent_policy = cub::AgentReducePolicy<V.threads, V.items, T, V.vector, V.algorithm, V.load,
                                            cub_common::unscaled<V.threads, V.items>>;

template <class Agent>
struct policies {
  using ReducePolicy = Agent;
  using SingleTilePolicy = Agent;
  using SegmentedReducePolicy = Agent;
};

template <class T, variant<T> V>
using dispatch = cub::DispatchReduce<T const*, T*, unsigned, plus, T, T, identity,
                                     cub_common::hub<policies<agent_policy<T, V>>>>;

}  // namespace cub_reduce
