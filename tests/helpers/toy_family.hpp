#pragma once

#include <utility>
#include <vector>

#include "tourney/family/family.hpp"
#include "tourney/family/space.hpp"

/// A family without kernels, for scripted devices and for the compile-time rules.
struct toy;
struct CUstream_st;

enum class toy_fault {
  none,
  wrong,
  stalls,
  dies_mid_reply,
  traps,
  traps_when_timed,
  no_memory,
  untimed
};

template <>
struct tourney::family<toy> {
  static constexpr tourney::about about{
      .id = "toy-{size}[f{faults}]",
      .summary = "Computes nothing",
      .types = "fp32",
      .source = {"__global__ void toy() {}", "// Its second file."},
      .oldest_sm = 80};
  static constexpr tourney::tolerance tolerance{.relative_l2 = 0.01, .worst = 0.1};

  struct shape {
    int size = 1;
    int faults = 1;  ///< 1: no config is faulty. 2: some are. 3: all are.
  };
  struct variant {
    int tile = 4;
    bool padded = false;
  };
  struct options {
    int unroll = 1;
    toy_fault fault = toy_fault::none;
  };
  static constexpr tourney::space space{
      knob<&variant::tile, 1, 2, 4, 8, 16, 32>{"tile"},
      knob<&variant::padded, false, true>{"padding"},
      knob<&options::unroll, 1, 2, 3, 4, 5, 6, 7, 8>{"unrolling"},
      knob<&options::fault, toy_fault::none, toy_fault::wrong, toy_fault::stalls,
           toy_fault::dies_mid_reply, toy_fault::traps, toy_fault::traps_when_timed,
           toy_fault::no_memory, toy_fault::untimed>{"how the scripted device misbehaves"},
      rule{"a padded tile is at least 2", [](variant v) { return !v.padded || v.tile >= 2; }},
      rule{"tile * unroll <= size",
           [](shape s, variant v, options o) { return v.tile * o.unroll <= s.size; }},
      rule{"faults are as the shape asks", [](shape s, variant v, options o) {
             bool const faulty = o.fault != toy_fault::none;
             if (s.faults == 1) return !faulty;
             if (s.faults == 2) return !faulty || (v.tile == 1 && o.unroll == 1);
             return s.faults == 3 && o.fault == toy_fault::wrong;
           }}};

  static std::vector<std::pair<variant, options>> guesses(shape s, int /*multiprocessors*/) {
    if (s.size == 777) return {{{1, true}, {}}, {{8, true}, {3}}};  // The first breaks a rule.
    if (s.size == 778) return {{{5}, {}}};
    return {};
  }

  struct buffers {};
  static void declare() {}
  static void reference() {}
  template <variant V>
  static void launch(shape /*size*/, options /*chosen*/, buffers /*data*/,
                     CUstream_st* /*stream*/) {}
};
