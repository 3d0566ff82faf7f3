#pragma once

#include <algorithm>
#include <cmath>

#include "tourney/family/family.hpp"
#include "tourney/family/space.hpp"

/// A matrix product without kernels, whose cost is simulated.
struct tiled;
struct CUstream_st;

template <>
struct tourney::family<tiled> {
  static constexpr tourney::about about{.id = "tiled-{m}x{k}x{n}"};
  static constexpr tourney::tolerance tolerance{};
  static constexpr int multiprocessors = 132;

  struct shape {
    int m, k, n;
  };
  struct variant {
    int tile_m = 128;
    int tile_n = 128;
    int vector = 1;
  };
  struct options {
    int stages = 3;
    int cluster = 1;
  };
  static constexpr tourney::space space{
      knob<&variant::tile_m, 64, 128, 256>{"rows of a tile"},
      knob<&variant::tile_n, 64, 128, 192, 256>{"columns of a tile"},
      knob<&variant::vector, 1, 8>{"elements in a load"},
      knob<&options::stages, 3, 4, 6, 8>{"stages of the pipeline"},
      knob<&options::cluster, 1, 2>{"blocks along m that share loads"},
      rule{"k is a multiple of 8", [](shape s) { return s.k % 8 == 0; }},
      rule{"vector divides n", [](shape s, variant v) { return s.n % v.vector == 0; }},
      rule{"the stages fit",
           [](variant v, options o) { return o.stages * (v.tile_m + v.tile_n) <= 1536; }},
      rule{"the tile fits", [](variant v) { return v.tile_m * v.tile_n <= 32768; }}};

  /// Large tiles load less, but waste more of their edges and of the last wave.
  static double simulated_us(shape s, variant v, options o) {
    double const blocks = ceil_div(s.m, v.tile_m * o.cluster) * o.cluster * ceil_div(s.n, v.tile_n);
    double const area = v.tile_m * v.tile_n / 32768.0;
    double const loads = (v.tile_m + v.tile_n / double(o.cluster)) / (v.vector > 1 ? 700 : 620);
    double const step = std::max(0.7 * area, loads) * (1 + 0.2 / o.stages);
    double const work =
        std::ceil(blocks / multiprocessors) * (ceil_div(s.k, 64) * step + 0.3 + area);
    double const traffic = (1.0 * s.m * s.k + 1.0 * s.k * s.n + 1.0 * s.m * s.n) / 1.25e6;
    return 2.5 + 0.3 * o.cluster + 0.05 * o.stages + std::hypot(work, traffic);
  }

  struct buffers {};
  static void declare() {}
  static void reference() {}
  template <variant V>
  static void launch(shape /*size*/, options /*chosen*/, buffers /*data*/,
                     CUstream_st* /*stream*/) {}
};
