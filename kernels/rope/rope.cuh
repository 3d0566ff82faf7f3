#pragma once

#include <array>
#include <tourney/family.cuh>

#include "kernels/rope/kernel.cuh"

struct rope;

template <>
struct tourney::family<rope> {
  static constexpr tourney::about about{
      .id = "rope-{batch}x{q_heads}x{k_heads}x{length}x{head_size}",
      .summary =
          "Rotary embedding of q and k: x * cos + (-x2, x1) * sin, where x1 and x2 are the halves "
          "of a head's vector",
      .types = "fp16",
      .source = rope_source,
      .oldest_sm = 80};
  static constexpr tourney::tolerance tolerance{.relative_l2 = 1e-3, .worst = 2e-3};

  using shape = rope_kernel::shape;
  using variant = rope_kernel::variant;
  using options = rope_kernel::options;
  using eviction = streaming::eviction;
  using route = streaming::route;
  static constexpr tourney::space space{
      knob<&variant::pack_bytes, 4, 8, 16>{"bytes in one load or store"},
      knob<&variant::heads, 1, 2, 3, 4, 6>{"heads for which a thread uses its cos and sin"},
      knob<&variant::positions, 1, 2>{"positions of the sequence that a thread takes"},
      knob<&variant::load_route, route::through_l1, route::past_l1>{"whether loads allocate in L1"},
      knob<&options::threads, 64, 128, 256, 512, 1024>{"most threads in a block"},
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
      rule{"threads * positions * (heads + 2) * pack_bytes <= 65536", [](variant v, options o) {
             return o.threads <= streaming::most_threads(v.registers());
           }}};

  using buffers = rope_kernel::buffers;

  static std::vector<aligned> alignments(shape, variant v, options, buffers b) {
    unsigned const pack = v.pack_bytes;
    return {{"q", b.q, pack},     {"k", b.k, pack},         {"cos", b.cos, pack},
            {"sin", b.sin, pack}, {"q_out", b.q_out, pack}, {"k_out", b.k_out, pack}};
  }

  static bool is_empty(shape s) {
    return s.batch == 0 || s.length == 0 || s.head_size == 0 || (s.q_heads == 0 && s.k_heads == 0);
  }

  static constexpr std::array hard_inputs{"large queries and tiny keys"};

  static buffers declare(shape s, tensors& make) {
    bool const hard = make.hard_input() != 0;
    normal const queries{.deviation = hard ? 1000.0F : 1};
    normal const keys{.deviation = hard ? 0.001F : 1};
    std::vector const q{s.batch, s.q_heads, s.length, s.head_size};
    std::vector const k{s.batch, s.k_heads, s.length, s.head_size};
    std::vector const angles{s.batch, s.length, s.head_size};
    return {make.input<__half>("q", q, queries), make.input<__half>("k", k, keys),
            make.input<__half>("cos", angles),   make.input<__half>("sin", angles),
            make.output<__half>("q_out", q),     make.output<__half>("k_out", k)};
  }

  static void reference(shape s, buffers b, expected& results) {
    rotate(s, b, s.q_heads, b.q, results.of(b.q_out));
    rotate(s, b, s.k_heads, b.k, results.of(b.k_out));
  }

  static void rotate(shape s, buffers b, int heads, __half const* x, float* y) {
    size_t const plane = size_t(s.length) * s.head_size;
    int const half = s.head_size / 2;
    for_each_index(plane * s.batch * heads, [=] __device__(size_t i) {
      size_t const angle = i / (plane * heads) * plane + i % plane;
      double const partner = i % s.head_size < half ? -float(x[i + half]) : float(x[i - half]);
      y[i] = float(double(float(x[i])) * float(b.cos[angle]) + partner * float(b.sin[angle]));
    });
  }

  template <variant V>
  static void launch(shape s, options o, buffers b, cudaStream_t stream) {
    using namespace rope_kernel;
    int const packs_in_half = s.head_size / V.pack_bytes;
    int const positions = o.threads / packs_in_half;
    int const head_groups = ceil_div(s.q_heads + s.k_heads, V.heads);
    l2_policy const angles(head_groups > 1 ? eviction::normal : o.load_eviction);
    launch_kernel(rotate_heads<tiling<V>>,
                  {.grid = dim3(ceil_div(s.length, positions * V.positions), head_groups, s.batch),
                   .block = dim3(packs_in_half, positions)},
                  stream, b, s, angles, l2_policy(o.load_eviction), l2_policy(o.store_eviction));
  }
};
