#pragma once

// The code of a family that is compiled into a study's program.

#include <cstddef>
#include <cstdint>
#include <iterator>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "tourney/family/shapes.hpp"
#include "tourney/family/variant_list.hpp"
#include "tourney/family/variants.cuh"
#include "tourney/support/random.hpp"

namespace tourney::detail {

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

// A compiler's memory grows with the variants in its source, so tools/cmake/compile_study splits a
// large family into shards. The source that it is given holds the first, and names the symbol
// `shards_wanted`. Then it compiles that source again for each other one, as TOURNEY_SHARD of the
// family TOURNEY_SHARD_OF. Those enter `tourney_shards` when the program starts.
#if defined(TOURNEY_SPLITS) && !defined(TOURNEY_VARIANT_LIMIT)
inline constexpr std::size_t shard_size = TOURNEY_SPLITS;
#else
inline constexpr std::size_t shard_size = most_variants_ahead;
#endif

template <std::uint64_t Family, std::size_t Count>
[[gnu::used]] void shards_wanted() {}

using shard_table = std::map<std::pair<std::uint64_t, std::size_t>, void const*>;

#ifdef TOURNEY_SHARD
extern "C" shard_table* tourney_shards();
#else
extern "C" [[gnu::used]] inline shard_table* tourney_shards() {
  static shard_table all;
  return &all;
}
#endif

template <class Tag>
inline constexpr std::uint64_t family_number = hash_name(pattern_of<Tag>.family());

template <class Tag, std::size_t First, std::size_t... Index>
std::vector<prepare_function<Tag>> built_variants(std::index_sequence<Index...> /*variants*/) {
  return {built_variant<Tag, First + Index>()...};
}

template <class Tag, std::size_t Shard>
std::vector<prepare_function<Tag>> variants_in_shard() {
  constexpr std::size_t left = variants_of<Tag>.count - Shard * shard_size;
  return built_variants<Tag, Shard * shard_size>(
      std::make_index_sequence<(left < shard_size ? left : shard_size)>{});
}

#ifdef TOURNEY_SHARD
template <class Tag>
bool enter_shard() {
  static auto const variants = variants_in_shard<Tag, TOURNEY_SHARD>();
  return tourney_shards()->insert({{family_number<Tag>, TOURNEY_SHARD}, &variants}).second;
}

template <class Tag>
bool const shard_is_entered = enter_shard<Tag>();
#endif

/// One for each of `variants_of<Tag>`. Instantiating this compiles them. `tourney_add_study` moves
/// that to a source file for each family, by `extern template`.
template <class Tag>
std::vector<prepare_function<Tag>> compile_variants() {
  std::vector<prepare_function<Tag>> all;
#if defined(TOURNEY_SHARD)
  if constexpr (family_number<Tag> == TOURNEY_SHARD_OF) all.resize(shard_is_entered<Tag>);
#else
  if constexpr (fits_ahead<Tag> && !from_file<Tag>) {
    constexpr std::size_t shards = ceil_div(variants_of<Tag>.count, shard_size);
    all = variants_in_shard<Tag, 0>();
    if constexpr (shards > 1) {
      shards_wanted<family_number<Tag>, shards>();
      for (std::size_t shard = 1; shard < shards; ++shard) {
        auto const* const more =
            static_cast<decltype(all) const*>(tourney_shards()->at({family_number<Tag>, shard}));
        all.insert(all.end(), more->begin(), more->end());
      }
    }
  }
#endif
  return all;
}

/// All the code of one family but its variants.
template <class Tag>
struct family_checks {
  using shape = typename family<Tag>::shape;
  using buffers = typename family<Tag>::buffers;

  buffers (*declare)(shape const&, tensors&);
  void (*reference)(shape const&, buffers const&, expected&);
  std::string (*compare)(shape const&, buffers const&, expected&) = nullptr;
  std::vector<std::string> hard_inputs{};
  bool has_prepare = false;
};

/// This too is moved to the family's source.
template <class Tag>
family_checks<Tag> compile_checks() {
  using shape = typename family<Tag>::shape;
  using buffers = typename family<Tag>::buffers;
  family_checks<Tag> code{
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
  code.has_prepare = prepares<Tag, typename family<Tag>::variant{}>;
  return code;
}

}  // namespace tourney::detail
