#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

#include "tourney/measure/device.hpp"

namespace tourney::detail {

/// A kernel, copy or memset, as the profiler saw it.
struct activity {
  std::uint64_t start_ns = 0;
  std::uint64_t end_ns = 0;
  bool separates = false;  ///< The engine's own work between two samples.
};

/// The microseconds from first start to last end of each group of activities that follows a
/// separator. Anything but `count` of them is a timing failure: no other timer stands in.
inline std::vector<double> sample_spans(std::vector<activity> activities, std::size_t count) {
  std::sort(activities.begin(), activities.end(),
            [](activity const& a, activity const& b) { return a.start_ns < b.start_ns; });
  auto const separates = [](activity const& entry) { return entry.separates; };
  std::vector<double> spans;
  auto at = std::find_if(activities.begin(), activities.end(), separates);
  while ((at = std::find_if_not(at, activities.end(), separates)) != activities.end()) {
    std::uint64_t const start = at->start_ns;
    std::uint64_t end = start;
    for (; at != activities.end() && !at->separates; ++at) end = std::max(end, at->end_ns);
    if (end > start) spans.push_back(static_cast<double>(end - start) / 1000);
  }
  if (spans.size() != count) {
    throw candidate_failure(outcome::not_timed,
                            "CUPTI recorded GPU work for " + std::to_string(spans.size()) + " of " +
                                std::to_string(count) + " launches",
                            true);
  }
  return spans;
}

}  // namespace tourney::detail
