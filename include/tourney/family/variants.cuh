#pragma once

#include <cuda_runtime.h>

#include <cstddef>
#include <functional>
#include <iterator>
#include <string>
#include <utility>
#include <vector>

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

/// TOURNEY_VARIANT_LIMIT=N builds only the default and about N others, spread over the space.
template <class Tag>
constexpr bool is_built([[maybe_unused]] std::size_t index) {
#ifdef TOURNEY_VARIANT_LIMIT
  // A multiplier coprime to the count permutes the indices, where a stride would repeat values.
  constexpr std::size_t prime = 1'000'003;
  return (index + 1) * prime % variants_of<Tag>.count < TOURNEY_VARIANT_LIMIT ||
         tables<Tag>::same_variant(variants_of<Tag>.items[index], {});
#else
  return true;
#endif
}

template <class Tag, std::size_t Index>
constexpr prepare_function<Tag> built_variant() {
  if constexpr (is_built<Tag>(Index)) {
    return &prepare_variant<Tag, variants_of<Tag>.items[Index]>;
  } else {
    return nullptr;
  }
}

template <class Tag, std::size_t... Index>
std::vector<prepare_function<Tag>> built_variants(std::index_sequence<Index...> /*variants*/) {
  return {built_variant<Tag, Index>()...};
}

/// All the code of one family.
template <class Tag>
struct compiled_family {
  using shape = typename family<Tag>::shape;
  using buffers = typename family<Tag>::buffers;

  std::vector<prepare_function<Tag>> variants;  ///< One for each of `variants_of<Tag>`.
  buffers (*declare)(shape const&, tensors&);
  void (*reference)(shape const&, buffers const&, expected&);
  std::string (*compare)(shape const&, buffers const&, expected&) = nullptr;
  std::vector<std::string> hard_inputs{};
  bool has_prepare = false;
};

/// Instantiating this compiles the family. `tourney_add_study` moves that to a source file for each
/// family, by `extern template`.
template <class Tag>
compiled_family<Tag> compile() {
  using shape = typename family<Tag>::shape;
  using buffers = typename family<Tag>::buffers;
  compiled_family<Tag> code{
      built_variants<Tag>(std::make_index_sequence<variants_of<Tag>.count>{}),
      [](shape const& size, tensors& make) { return family<Tag>::declare(size, make); },
      [](shape const& size, buffers const& data, expected& results) {
        family<Tag>::reference(size, data, results);
      }};
  if constexpr (requires { &family<Tag>::compare; }) {
    code.compare = [](shape const& size, buffers const& data, expected& results) {
      return std::string(family<Tag>::compare(size, data, results));
    };
  }
  if constexpr (requires { family<Tag>::hard_inputs; }) {
    code.hard_inputs.assign(std::begin(family<Tag>::hard_inputs),
                            std::end(family<Tag>::hard_inputs));
  }
  code.has_prepare = prepares<Tag, variants_of<Tag>.items[0]>;
  return code;
}

}  // namespace detail
}  // namespace tourney
