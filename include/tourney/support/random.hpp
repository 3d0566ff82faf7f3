#pragma once

#include <cstddef>
#include <cstdint>
#include <iterator>
#include <string_view>
#include <utility>

namespace tourney {

/// SplitMix64 (Steele, Lea and Flood, 2014) with its own distributions: those of the standard
/// library differ between implementations, and a seed must give the same study everywhere.
class random_stream {
 public:
  explicit random_stream(std::uint64_t seed) : state_(mix(seed)) {}

  std::uint64_t bits() { return mix(state_ += 0x9e3779b97f4a7c15ULL); }

  /// In [0, bound). The bias, below bound ÷ 2⁶⁴, is beyond any study's resolution.
  std::size_t below(std::size_t bound) { return bits() % bound; }

  /// In [0, 1).
  double uniform() { return static_cast<double>(bits() >> 11) * 0x1p-53; }

  template <class Range>
  void shuffle(Range& items) {
    for (std::size_t count = std::size(items); count > 1; --count) {
      std::swap(items[count - 1], items[below(count)]);
    }
  }

 private:
  static std::uint64_t mix(std::uint64_t z) {
    z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9ULL;
    z = (z ^ (z >> 27)) * 0x94d049bb133111ebULL;
    return z ^ (z >> 31);
  }

  std::uint64_t state_;
};

namespace detail {

/// FNV-1a, to derive seeds from names.
constexpr std::uint64_t hash_name(std::string_view name) {
  std::uint64_t hash = 0xcbf29ce484222325ULL;
  for (char const letter : name) {
    hash = (hash ^ static_cast<unsigned char>(letter)) * 0x100000001b3ULL;
  }
  return hash;
}

}  // namespace detail
}  // namespace tourney
