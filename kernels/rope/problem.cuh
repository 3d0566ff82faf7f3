#pragma once

#include <array>
#include <tourney/family.cuh>

#include "kernels/rope/kernel.cuh"

namespace rope_kernel {

/// The numeric knobs, with few enough values to sweep.
struct few_values {
  using variant = rope_kernel::variant;
  using heads = tourney::knob<&variant::heads, 1, 2, 3, 4, 6>;
  using positions = tourney::knob<&variant::positions, 1, 2>;
  using threads = tourney::knob<&options::threads, 64, 128, 256, 512, 1024>;
};

/// The same knobs with every value, for a family that is compiled on demand.
struct all_values {
  using variant = many_heads_variant;
  using heads = tourney::knob_range<&variant::heads, 1, 16>;
  using positions = tourney::knob_range<&variant::positions, 1, 4>;
  using threads = all_threads<options>;
};

template <class Values, class... Parts>
constexpr auto space_of(Parts... more) {
  using tourney::knob, tourney::rule;
  using variant = typename Values::variant;
  return tourney::space{
      knob<&variant::pack_bytes, 4, 8, 16>{"bytes in one load or store"},
      typename Values::heads{"heads for which a thread uses its cos and sin"},
      typename Values::positions{"positions of the sequence that a thread takes"},
      knob<&variant::load_route, route::through_l1, route::past_l1>{"whether loads allocate in L1"},
      typename Values::threads{"most threads in a block"},
      knob<&options::load_eviction, eviction::normal, eviction::first>{
          "L2 eviction priority of the inputs that only one block reads"},
      knob<&options::store_eviction, eviction::normal, eviction::first>{
          "L2 eviction priority of the outputs"},
      rule{"batch, q_heads and k_heads < 2^15, and length * head_size <= 2^30",
           [](shape s) {
             return (s.batch | s.q_heads | s.k_heads) < 1 << 15 &&
                    1LL * s.length * s.head_size <= 1 << 30;
           }},
      rule{"head_size is a multiple of pack_bytes, and at most threads * pack_bytes",
           [](shape s, variant v, options o) {
             return s.head_size % v.pack_bytes == 0 && s.head_size <= o.threads * v.pack_bytes;
           }},
      rule{"heads <= q_heads + k_heads",
           [](shape s, variant v) { return v.heads - s.q_heads <= s.k_heads; }},
      more...};
}

/// What the rope families share: all but `about`, `tolerance` and `space`. T has 16 bits.
template <class T, class Variant>
struct problem {
  static constexpr char const* summary =
      "Rotary embedding of q and k: x * cos + (-x2, x1) * sin, where x1 and x2 are the halves "
      "of a head's vector";

  using shape = rope_kernel::shape;
  using variant = Variant;
  using options = rope_kernel::options;
  using buffers = rope_kernel::buffers<T>;

  static std::vector<tourney::aligned> alignments(shape, variant v, options, buffers b) {
    unsigned const pack = v.pack_bytes;
    return {{"q", b.q, pack},     {"k", b.k, pack},         {"cos", b.cos, pack},
            {"sin", b.sin, pack}, {"q_out", b.q_out, pack}, {"k_out", b.k_out, pack}};
  }

  static bool is_empty(shape s) {
    return s.batch == 0 || s.length == 0 || s.head_size == 0 || (s.q_heads == 0 && s.k_heads == 0);
  }

  static constexpr std::array hard_inputs{"large queries and tiny keys"};

  static buffers declare(shape s, tourney::tensors& make) {
    bool const hard = make.hard_input() != 0;
    tourney::normal const queries{.deviation = hard ? 1000.0F : 1};
    tourney::normal const keys{.deviation = hard ? 0.001F : 1};
    std::vector const q{s.batch, s.q_heads, s.length, s.head_size};
    std::vector const k{s.batch, s.k_heads, s.length, s.head_size};
    std::vector const angles{s.batch, s.length, s.head_size};
    return {make.input<T>("q", q, queries), make.input<T>("k", k, keys),
            make.input<T>("cos", angles),   make.input<T>("sin", angles),
            make.output<T>("q_out", q),     make.output<T>("k_out", k)};
  }

  static void reference(shape s, buffers b, tourney::expected& results) {
    rotate(s, b, s.q_heads, b.q, results.of(b.q_out));
    rotate(s, b, s.k_heads, b.k, results.of(b.k_out));
  }

  static void rotate(shape s, buffers b, int heads, T const* x, float* y) {
    size_t const plane = size_t(s.length) * s.head_size;
    int const half = s.head_size / 2;
    tourney::for_each_index(plane * s.batch * heads, [=] __device__(size_t i) {
      size_t const angle = i / (plane * heads) * plane + i % plane;
      double const partner = i % s.head_size < half ? -float(x[i + half]) : float(x[i - half]);
      y[i] = float(double(float(x[i])) * float(b.cos[angle]) + partner * float(b.sin[angle]));
    });
  }

  template <variant V>
  static void launch(shape s, options o, buffers b, cudaStream_t stream) {
    using tourney::ceil_div;
    int const packs_in_half = s.head_size / V.pack_bytes;
    int const positions = o.threads / packs_in_half;
    int const head_groups = ceil_div(s.q_heads + s.k_heads, V.heads);
    l2_policy const angles(head_groups > 1 ? eviction::normal : o.load_eviction);
    using tiles = tiling<rope_kernel::variant{V.pack_bytes, V.heads, V.positions, V.load_route}>;
    launch_limited(rotate_heads<T, tiles>,
                   {.grid = dim3(ceil_div(s.length, positions * V.positions), head_groups, s.batch),
                    .block = dim3(packs_in_half, positions)},
                   o.resident_threads, stream, b, s, angles, l2_policy(o.load_eviction),
                   l2_policy(o.store_eviction));
  }
};

}  // namespace rope_kernel
