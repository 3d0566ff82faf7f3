#pragma once

// The tensors of every attention family, and what they hold.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <tourney/family.cuh>
#include <vector>

namespace attention_kernel {

/// Q and the output are [batch, heads, queries, head_size], and K and V are
/// [batch, kv_heads, keys, head_size]. Adjacent heads share a head of K and V.
struct dimensions {
  int batch, heads, kv_heads, queries, keys, head_size;
  bool causal = false;             ///< Query i sees keys 0 to i.
  bool transposed_values = false;  ///< V is [batch, kv_heads, head_size, keys].
};

template <class T>
struct operands {
  T const* q;
  T const* k;
  T const* v;
  T* out;
};

/// In the order of a family's `hard_inputs`.
enum inputs { flat, last_peak, first_peak, waves, three_peaks };

/// In hard inputs each query starts with 8, so a key's first element adds to all its scores. A
/// peak takes 99.9% of the weight, or 92% in fp8, but its value is zero: the output is what the
/// other keys add, each of them too light to be a weight beside it. Their values have a mean of 1,
/// so a causal row that ends before the peak is a long sum of one sign, which a leak would erase.
template <class T>
operands<T> declare_operands(dimensions s, tourney::tensors& make) {
  using tourney::noise;
  constexpr bool is_fp8 = sizeof(T) == 1;
  int const kind = make.hard_input();
  bool const has_peak = s.keys > (kind == three_peaks ? 3 : 1) && kind != flat && kind != waves;
  int const period = kind == three_peaks ? tourney::ceil_div(s.keys, 3) : s.keys;
  int const peak = !has_peak ? -1 : kind == last_peak ? s.keys - 1 : 0;
  float const per_score = std::sqrt(float(s.head_size)) / 8;
  float const height = std::log(float(period)) + (is_fp8 ? 3 : 7);
  // Outputs are averages, and over more keys than this would sink into e4m3's subnormals.
  float const spread = is_fp8 ? std::sqrt(std::max(1.0F, s.keys / 8192.0F)) : 1;

  auto const queries = [=] __device__(std::size_t i, noise draws) {
    if (kind != flat && i % s.head_size == 0) return 8.0F;
    return (kind == waves ? 3 : 1) * draws.normal(i);
  };
  auto const keys = [=] __device__(std::size_t i, noise draws) {
    int const key = i / s.head_size % s.keys;
    if (kind == flat || i % s.head_size != 0) return key % period == peak ? 0 : draws.normal(i);
    if (kind == waves) return 30 * per_score * cospif(5.0F * key / s.keys);
    return key % period == peak ? height * per_score : 0;
  };
  auto const values = [=] __device__(std::size_t i, noise draws) {
    int const key = (s.transposed_values ? i : i / s.head_size) % s.keys;
    // Later causal rows average more values. Unless those grow, the first rows would hide them.
    if (s.causal && kind == flat) return sqrtf((key + 1) / 1024.0F) * draws.normal(i);
    if (peak < 0) return spread * draws.normal(i);
    return key % period == peak ? 0 : 1 + draws.normal(i);
  };
  std::vector const of_queries{s.batch, s.heads, s.queries, s.head_size};
  std::vector const of_keys{s.batch, s.kv_heads, s.keys, s.head_size};
  std::vector const transposed{s.batch, s.kv_heads, s.head_size, s.keys};
  return {make.input<T>("q", of_queries, queries), make.input<T>("k", of_keys, keys),
          make.input<T>("v", s.transposed_values ? transposed : of_keys, values),
          make.output<T>("out", of_queries)};
}

}  // namespace attention_kernel
