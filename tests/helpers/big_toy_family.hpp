#pragma once

#include "helpers/toy_family.hpp"

/// The toy's knobs and four that change nothing: over 10^15 points, of which few are valid.
struct big_toy;

template <>
struct tourney::family<big_toy> {
  static constexpr tourney::about about{.id = "big-{size}[f{faults}]"};
  static constexpr tourney::tolerance tolerance = family<toy>::tolerance;

  using shape = family<toy>::shape;
  struct variant {
    int tile = 4;
    bool padded = false;
    int delay = 0;
    int depth = 1000;
  };
  struct options {
    int unroll = 1;
    toy_fault fault = toy_fault::none;
    int pitch = 64;
    long long offset = 0;
  };
  static constexpr tourney::space space{
      knob<&variant::tile, 1, 2, 4, 8, 16, 32>{"tile"},
      knob<&variant::padded, false, true>{"padding"},
      knob_range<&options::unroll, 1, 8>{"unrolling"},
      knob<&options::fault, toy_fault::none, toy_fault::wrong>{
          "how the scripted device misbehaves"},
      knob_range<&variant::delay, 0, 4000, 4>{"delay"},
      knob_range<&variant::depth, 0, 9999>{"depth"},
      knob_range<&options::pitch, 1, 1000>{"pitch"},
      knob_range<&options::offset, -1000, 1000>{"offset"},
      rule{"depth divides 100000", [](variant v, options /*o*/) { return 100'000 % v.depth == 0; }},
      rule{"depth is positive", [](variant v) { return v.depth > 0; }},
      rule{"pitch is a multiple of 32", [](options o) { return o.pitch % 32 == 0; }},
      rule{"tile * unroll <= size",
           [](shape s, variant v, options o) { return v.tile * o.unroll <= s.size; }},
      rule{"only faults=2 has a fault", [](shape s, options o) {
             return s.faults <= 2 && (s.faults == 2 || o.fault == toy_fault::none);
           }}};

  struct buffers {};
  static void declare() {}
  static void reference() {}
  template <variant V>
  static void launch(shape /*size*/, options /*chosen*/, buffers /*data*/,
                     CUstream_st* /*stream*/) {}
};
