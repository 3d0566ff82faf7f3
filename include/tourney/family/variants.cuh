#pragma once

#include <cuda_runtime.h>

#include <functional>

#include "tourney/family/loaded_kernel.cuh"
#include "tourney/family/tables.hpp"
#include "tourney/family/tensors.cuh"

namespace tourney {

/// Puts all the GPU work of one call on a stream.
using launcher = std::function<void(cudaStream_t)>;

/// What `bench` times a family against. Specialize it with `static constexpr char const* name`
/// and `static launcher prepare(shape, buffers, scratch&)`. Otherwise the peer is a device copy
/// that moves as many bytes as the family's tensors hold.
template <class Tag>
struct peer {};

namespace detail {

template <class Tag>
using prepare_function = launcher (*)(typename family<Tag>::shape const&,
                                      typename family<Tag>::options const&,
                                      typename family<Tag>::buffers const&, scratch&);

template <class Tag, auto Variant>
concept prepares = requires(typename family<Tag>::shape size, typename family<Tag>::options chosen,
                            typename family<Tag>::buffers data, scratch& workspace) {
  family<Tag>::template prepare<Variant>(size, chosen, data, workspace);
};

// Depends on the signature alone, so that a family's variants share one std::function.
template <class Launch, class... Arguments>
launcher bind_launch(Launch* launch, Arguments const&... arguments) {
  return [=](cudaStream_t stream) { launch(arguments..., stream); };
}

template <class Tag, typename family<Tag>::variant Variant>
launcher prepare_variant(typename family<Tag>::shape const& size,
                         typename family<Tag>::options const& chosen,
                         typename family<Tag>::buffers const& data,
                         [[maybe_unused]] scratch& workspace) {
  auto* const launch = &family<Tag>::template launch<Variant>;
  if constexpr (prepares<Tag, Variant>) {
    return bind_launch(launch,
                       family<Tag>::template prepare<Variant>(size, chosen, data, workspace));
  } else {
    return bind_launch(launch, size, chosen, data);
  }
}

/// The same for a family with a `kernel_file`.
template <class Tag>
launcher prepare_loaded(typename family<Tag>::shape const& size,
                        typename family<Tag>::variant const& variant,
                        typename family<Tag>::options const& chosen,
                        typename family<Tag>::buffers const& data, loaded_kernel const& kernel) {
  return bind_launch(&family<Tag>::launch, size, variant, chosen, data, std::cref(kernel));
}

}  // namespace detail
}  // namespace tourney
