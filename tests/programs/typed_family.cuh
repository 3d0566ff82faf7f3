#pragma once

// A family with an output of each kind, whose knob spoils one of them in the least way that counts.

#include <algorithm>
#include <cstdint>
#include <tourney/family.cuh>

enum class spoil {
  nothing,
  order,
  int32,
  indices,
  uint64,
  int8,
  boolean,
  doubles,
  e5m2,
  own,
  masked,
  infinity,
  set
};

struct complex_pair {
  __half real, imaginary;
};

template <>
struct tourney::element<complex_pair> {
  __device__ static std::array<float, 2> widen(complex_pair const& z) {
    return {z.real, z.imaginary};
  }
};

struct typed;

template <>
struct tourney::family<typed> {
  static constexpr tourney::about about{.id = "typed-{size}"};
  static constexpr tourney::tolerance tolerance{.relative_l2 = 2e-3, .worst = 1e-2};

  struct shape {
    long long size = 1;
  };
  struct variant {};
  struct options {
    spoil what = spoil::nothing;
  };
  static constexpr tourney::space space{
      knob<&options::what, spoil::nothing, spoil::order, spoil::int32, spoil::indices,
           spoil::uint64, spoil::int8, spoil::boolean, spoil::doubles, spoil::e5m2, spoil::own,
           spoil::masked, spoil::infinity, spoil::set>{"what it spoils"}};

  struct buffers {
    double const* x;
    std::uint64_t const* bits;
    int* counts;
    int* indices;
    std::uint64_t* sums;
    std::int8_t* bytes;
    bool* signs;
    double* precise;
    __nv_fp8_e5m2* coarse;
    complex_pair* own;
    float* masked;
    int* set;
  };

  static buffers declare(shape s, tensors& make) {
    return {make.input<double>("x", {s.size}),
            make.input<std::uint64_t>("bits", {s.size}),
            make.output<int>("counts", {s.size}),
            make.output<int>("indices", {s.size}),
            make.output<std::uint64_t>("sums", {s.size}),
            make.output<std::int8_t>("bytes", {s.size}),
            make.output<bool>("signs", {s.size}),
            make.output<double>("precise", {s.size}, tourney::tolerance{1e-14, 1e-14}),
            make.output<__nv_fp8_e5m2>("coarse", {s.size}, tourney::tolerance{0.1, 0.15}),
            make.output<complex_pair>("own", {s.size}),
            make.output<float>("masked", {s.size}, tourney::tolerance{1e-6, 1e-6, 0, true}),
            make.output<int>("set", {s.size}, own_comparison)};
  }

  static void reference(shape s, buffers b, expected& results) {
    int* counts = results.of(b.counts);
    int* indices = results.of(b.indices);
    std::uint64_t* sums = results.of(b.sums);
    std::int8_t* bytes = results.of(b.bytes);
    bool* signs = results.of(b.signs);
    double* precise = results.of(b.precise);
    float* coarse = results.of(b.coarse);
    std::array<float, 2>* own = results.of(b.own);
    float* masked = results.of(b.masked);
    int* set = results.of(b.set);
    for_each_index(s.size, [=] __device__(size_t at) {
      counts[at] = 16777217;
      indices[at] = set[at] = static_cast<int>(at);
      sums[at] = b.bits[at] + 1;
      bytes[at] = static_cast<std::int8_t>(b.bits[at]);
      signs[at] = b.x[at] > 0;
      precise[at] = b.x[at];
      coarse[at] = own[at][0] = own[at][1] = static_cast<float>(b.x[at]);
      masked[at] = at == 1 ? -1e30F : at == 2 ? -INFINITY : static_cast<float>(b.x[at]);
    });
  }

  static std::string compare(shape s, buffers b, expected& results) {
    auto got = to_host(b.set, s.size);
    std::sort(got.begin(), got.end());
    return got == to_host(results.of(b.set), s.size) ? "" : "set holds other elements";
  }

  template <variant V>
  static void launch(shape s, options o, buffers b, cudaStream_t stream);
};

__global__ void write_every_type(tourney::family<typed>::buffers b, long long size, spoil what) {
  long long const at = 1LL * blockIdx.x * blockDim.x + threadIdx.x;
  if (at >= size) return;
  auto const here = [&](spoil kind) { return what == kind && at == 77; };
  auto const x = static_cast<float>(b.x[at]);
  b.counts[at] = 16777217 - here(spoil::int32);
  b.indices[at] = static_cast<int>(at) + (what == spoil::indices);
  b.sums[at] = b.bits[at] + 1 - here(spoil::uint64);
  b.bytes[at] = static_cast<std::int8_t>(b.bits[at] ^ here(spoil::int8));
  b.signs[at] = (b.x[at] > 0) != here(spoil::boolean);
  b.precise[at] = what == spoil::doubles ? x : b.x[at];
  b.coarse[at] = __nv_fp8_e5m2(here(spoil::e5m2) ? x + 3 : x);
  b.own[at] = {x, here(spoil::own) ? x + 1 : x};
  float const infinity = what == spoil::infinity ? -3e38F : -INFINITY;
  b.masked[at] = at == 1 ? -1e30F : at == 2 ? infinity : what == spoil::masked ? -x : x;
  b.set[at] = static_cast<int>(what == spoil::order ? size - 1 - at : at) + here(spoil::set);
}

template <tourney::family<typed>::variant V>
void tourney::family<typed>::launch(shape s, options o, buffers b, cudaStream_t stream) {
  write_every_type<<<ceil_div(s.size, 256), 256, 0, stream>>>(b, s.size, o.what);
}
