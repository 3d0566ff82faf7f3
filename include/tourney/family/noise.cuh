#pragma once

#include <cuda_runtime.h>

#include <cstddef>
#include <cstdint>

namespace tourney {

/// A tensor's random numbers, as pure functions of an index: a generator may read any element's
/// draw, such as a whole row's, without storing it.
class noise {
 public:
  __host__ __device__ explicit noise(std::uint64_t seed) : seed_(seed) {}

  /// In (0, 1].
  __device__ float uniform(std::size_t index) const { return unit(bits(index)); }

  /// Standard normal, by the Box-Muller transform.
  __device__ float normal(std::size_t index) const {
    std::uint64_t const draw = bits(index);
    return sqrtf(-2.0F * logf(unit(draw))) * cospif(2.0F * unit(draw << 32));
  }

  /// By SplitMix64 (Steele, Lea and Flood, 2014), which can jump to any position of its stream.
  __device__ std::uint64_t bits(std::size_t index) const {
    std::uint64_t z = seed_ + (index + 1) * 0x9e3779b97f4a7c15ULL;
    z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9ULL;
    z = (z ^ (z >> 27)) * 0x94d049bb133111ebULL;
    return z ^ (z >> 31);
  }

 private:
  __device__ static float unit(std::uint64_t draw) {
    return static_cast<float>((draw >> 40) + 1) * 0x1p-24F;
  }

  std::uint64_t seed_;
};

/// Input generators. Any `__device__` callable of (index, noise) is one too.
struct normal {
  float mean = 0;
  float deviation = 1;
  __device__ float operator()(std::size_t index, noise draws) const {
    return mean + deviation * draws.normal(index);
  }
};

struct uniform {
  float low = 0;
  float high = 1;
  __device__ float operator()(std::size_t index, noise draws) const {
    return low + (high - low) * draws.uniform(index);
  }
};

/// Every value of an integer type, or of a boolean, alike.
struct random_bits {
  __device__ std::uint64_t operator()(std::size_t index, noise draws) const {
    return draws.bits(index);
  }
};

}  // namespace tourney
