#pragma once

#include <string>
#include <vector>

#include "tourney/records/landscape.hpp"

namespace testing {

/// A landscape with a known answer: three knobs of `side` values (1, 2, 4, …), whose time is
/// 10 µs where every level is `centre` and grows with the squared distance from there. The default
/// is the first corner, and an attempt costs 2 ms.
inline tourney::detail::landscape bowl(int rows = 1024, int side = 8, int centre = 5) {
  using namespace tourney;
  std::vector<knob_info> knobs;
  for (char const* name : {"a", "b", "c"}) {
    knobs.push_back({name, std::string("knob ") + name, {}, false});
    for (int at = 0; at < side; ++at) {
      knobs.back().values.push_back(
          {knob_value::kind::number, static_cast<double>(1 << at), std::to_string(1 << at)});
    }
  }
  std::vector<level> table;
  std::vector<measurement> results;
  for (int index = 0; index < side * side * side; ++index) {
    double us = 10;
    for (int const at : {index % side, index / side % side, index / side / side}) {
      table.push_back(static_cast<level>(at));
      us += (at - centre) * (at - centre);
    }
    results.push_back({.us = us, .samples = 5, .cost_seconds = 0.002});
  }
  return {.workload = {.id = "bowl-" + std::to_string(rows),
                       .family = "bowl",
                       .summary = "Sums the rows of a matrix",
                       .types = "fp32",
                       .source = "__global__ void bowl(float const* in, float* sums) {}",
                       .checks = "exact",
                       .gpu = "NVIDIA H100 80GB HBM3",
                       .shape = {{"rows", rows}},
                       .rules = {},
                       .space = search_space(knobs, table, std::vector<level>(3, 0))},
          .results = results};
}

}  // namespace testing
