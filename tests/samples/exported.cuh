// Written by a tourney study's `export` command. Tune and export again to change it.
#pragma once

#include <tourney/dispatch.cuh>

#include "transpose.cuh"

namespace tuned {

struct transpose_table {
  using tag = ::transpose;
  using family = ::tourney::family<tag>;
  static constexpr char const* gpu = "NVIDIA H100 80GB HBM3";
  static constexpr char const* objective = "time";
  static constexpr family::variant variants[] = {
      {.tile = 64, .padded = true},
      {.tile = 32, .padded = true},
  };
  // Each tuned shape, the position of its variant above, and its options.
  static constexpr ::tourney::tuned_shape<tag> shapes[] = {
      {{4096, 4096}, 0, {.block_rows = 4}},
      {{512, 512}, 1, {.block_rows = 32}},
      {{64, 100000}, 1, {.block_rows = 4}},
  };
};
using transpose = ::tourney::dispatch<transpose_table>;

}  // namespace tuned
