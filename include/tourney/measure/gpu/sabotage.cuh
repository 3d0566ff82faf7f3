#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "tourney/measure/gpu/problem.cuh"

namespace tourney::detail {

/// Breaks the result of a correct `launch()` in several ways, and notes whether `is_rejected()`.
/// Without `own_inputs`, which were chosen so that every term shows, only a result of zeros must
/// be.
template <class Launch, class IsRejected>
std::vector<sabotage> sabotage_results(problem const& data, bool own_inputs, Launch const& launch,
                                       IsRejected const& is_rejected) {
  constexpr std::size_t tile = 64;
  std::vector<sabotage> trials;
  for (auto const& entry : data.all()) {
    unsigned char* const start = entry.memory.data();
    std::size_t const bytes = entry.spec.bytes();
    if (!own_inputs && (!entry.is_result() || !entry.bounds.compared ||
                        checksum_of(entry.expected.get(), entry.wide_bytes()) == 0))
      continue;
    if (entry.is_result()) {
      launch();
      std::size_t const before_tile = entry.spec.count() - std::min(entry.spec.count(), tile);
      std::size_t const last_tile = own_inputs ? before_tile * entry.spec.type.bytes : 0;
      for (std::size_t const from : {last_tile, std::size_t{0}}) {
        // Zeros are no mistake where they are the answer.
        auto const tail = to_host(start + last_tile, bytes - last_tile);
        bool const zero = from > 0 && std::count(tail.begin(), tail.end(), 0) == std::ssize(tail);
        fill_bytes(start + from, zero ? poisons[1] : 0, bytes - from);
        trials.push_back({std::string(zero ? "junk in " : "zeros in ") +
                              (from > 0 ? "the last tile of " : "all of ") + entry.spec.name,
                          is_rejected()});
      }
    } else if (!is_whole(entry.spec.type.judged)) {  // Integers may be offsets, not terms.
      device_memory const saved(bytes);
      copy_bytes(saved.get(), start, bytes);
      fill_bytes(start, 0, bytes);
      launch();
      copy_bytes(start, saved.get(), bytes);
      trials.push_back({"the input " + entry.spec.name + " dropped", is_rejected()});
    }
  }
  return trials;
}

}  // namespace tourney::detail
