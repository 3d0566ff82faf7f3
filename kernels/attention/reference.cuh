#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <tourney/family.cuh>

#include "kernels/attention/inputs.cuh"

namespace attention_kernel {

/// The formula as it stands, for as many queries at a time as have room for their weights. Doubles
/// have the range to do without a row's maximum.
template <class T>
void write_reference(dimensions s, operands<T> b, tourney::expected& results) {
  using std::size_t;
  size_t const keys = s.keys;
  size_t const size = s.head_size;
  size_t const rows = size_t(s.batch) * s.heads * s.queries;
  size_t const group_rows = size_t(s.heads / s.kv_heads) * s.queries;
  size_t const head_elements = keys * size;

  // Threads with adjacent keys then read adjacent elements.
  size_t const elements = rows / group_rows * head_elements;
  T* const k_transposed = results.temporary<T>(elements);
  tourney::for_each_index(elements, [=] __device__(size_t i) {
    k_transposed[i] = b.k[i / head_elements * head_elements + i % keys * size + i / keys % size];
  });

  size_t const at_once = std::clamp<size_t>((size_t{1} << 25) / keys, 1, rows);
  double* const weights = results.temporary<double>(at_once * keys);
  float* const out = results.of(b.out);
  for (size_t first = 0; first < rows; first += at_once) {
    size_t const count = std::min(at_once, rows - first);
    tourney::for_each_index(count * keys, [=] __device__(size_t i) {
      size_t const row = first + i / keys;
      if (s.causal && i % keys > row % s.queries) return;
      T const* const key = k_transposed + row / group_rows * head_elements + i % keys;
      float score = 0;
      for (size_t d = 0; d < size; ++d) score += float(b.q[row * size + d]) * float(key[d * keys]);
      weights[i] = exp(score / sqrt(double(size)));
    });
    tourney::for_each_index(count * size, [=] __device__(size_t i) {
      size_t const row = first + i / size;
      size_t const seen = s.causal ? row % s.queries + 1 : keys;
      size_t const stride = s.transposed_values ? 1 : size;
      T const* const column =
          b.v + row / group_rows * head_elements + i % size * (s.transposed_values ? keys : 1);
      double total = 0;
      double sum = 0;
      for (size_t key = 0; key < seen; ++key) {
        double const weight = weights[i / size * keys + key];
        total += weight * float(column[key * stride]);
        sum += weight;
      }
      out[first * size + i] = total / sum;
    });
  }
}

}  // namespace attention_kernel
