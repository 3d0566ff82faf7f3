#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>

#include "kernels/common/bits.cuh"
#include "kernels/common/exp2.cuh"
#include "kernels/common/pair.cuh"

namespace streaming {

using common::bits_as;
using common::fast_exp2;
using common::is_bf16;
using common::is_fp16;
using common::log2_e;
using common::pair_of;
using common::round_pair;

/// The elements that one load or store moves. They stay in whole words, two to a register for
/// fp16 and bf16, until they are widened.
template <class T, int Bytes = 16>
struct pack {
  static constexpr int size = Bytes / sizeof(T);
  static constexpr int words = Bytes / 4;
  using floats = std::array<float, size>;

  std::uint32_t word[words];

  __device__ floats widen() const {
    floats values;
#pragma unroll
    for (int i = 0; i < words; ++i) {
      if constexpr (is_fp16<T>) {
        float2 const pair = __half22float2(bits_as<__half2>(word[i]));
        values[2 * i] = pair.x;
        values[2 * i + 1] = pair.y;
      } else if constexpr (is_bf16<T>) {
        values[2 * i] = __uint_as_float(word[i] << 16);
        values[2 * i + 1] = __uint_as_float(word[i] & 0xffff0000);
      } else {
        values[i] = __uint_as_float(word[i]);
      }
    }
    return values;
  }

  /// The same, but not before `positive` is known. Left to itself, the compiler widens bf16 ahead
  /// of a reduction, and holds twice the registers through it. Here the sign supplies the zeros.
  __device__ floats widen_after([[maybe_unused]] float positive) const {
    if constexpr (is_bf16<T>) {
      std::uint32_t const zero = __float_as_uint(positive) >> 31;
      floats values;
#pragma unroll
      for (int i = 0; i < size; ++i) {
        values[i] = __uint_as_float(__byte_perm(word[i / 2], zero, i % 2 == 0 ? 0x1044 : 0x3244));
      }
      return values;
    } else {
      return widen();
    }
  }

  /// The pack whose element i is `value(i)`, rounded to T.
  template <class Value>
  __device__ static pack of(Value value) {
    pack result;
#pragma unroll
    for (int i = 0; i < words; ++i) {
      if constexpr (sizeof(T) == 2) {
        result.word[i] = bits_as<std::uint32_t>(round_pair<T>(value(2 * i), value(2 * i + 1)));
      } else {
        result.word[i] = __float_as_uint(value(i));
      }
    }
    return result;
  }
};

/// The most threads in a block if each holds `registers` of data and needs as many again to work.
/// A power of two, as the knobs are, so that the compiler is not held to fewer registers for
/// nothing.
constexpr int most_threads(int registers) {
  return std::min(1024, int(std::bit_floor(32768U / registers)));
}

}  // namespace streaming
