#pragma once

// `softmax` with every value that its kernel can take, for a study that compiles on demand.

#include <bit>
#include <tourney/family.cuh>

#include "kernels/softmax/softmax.cuh"

struct softmax_wide;

template <>
struct tourney::family<softmax_wide> : tourney::family<softmax> {
  static constexpr tourney::about about{.id = "softmax_wide-{rows}x{cols}",
                                        .summary = family<softmax>::about.summary,
                                        .types = "fp16",
                                        .source = softmax_source,
                                        .oldest_sm = 80};

  static constexpr auto space =
      streaming::row_space<__half, variant, streaming::all_values<options>>(
          knob<&variant::wide_powers, false, true>{
              "hold the exponentials as fp32 through the reduction, rather than as fp16"},
          rule{"vectors <= 16 with wide_powers", [](variant v) { return v.registers() <= 128; }},
          rule{"threads, rounded up to a power of two, * vectors <= 8192, or 4096 with wide_powers",
               [](variant v, options o) {
                 return o.threads <= streaming::most_threads(v.registers());
               }},
          // The limit shares out 32 KiB, of which each block needs 1.4.
          rule{"resident_threads is 2048, or at most 23 * threads rounded down to a power of two",
               [](options o) {
                 return o.resident_threads == streaming::no_thread_limit ||
                        o.resident_threads <= 23 * int(std::bit_floor(unsigned(o.threads)));
               }});
};
