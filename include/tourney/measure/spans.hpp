#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

#include "tourney/measure/device.hpp"

namespace tourney::detail {

/// A kernel, copy or memset, as the profiler saw it.
struct activity {
  enum class kind {
    work,   ///< The candidate's.
    flush,  ///< The engine's: a sample starts after it.
    other   ///< The engine's: what follows is no sample.
  };

  std::uint64_t start_ns = 0;
  std::uint64_t end_ns = 0;
  kind is = kind::work;
  std::uint32_t stream = 0;
};

inline candidate_failure stray_work() {
  return {outcome::wrong,
          "it puts work on a second stream, and does not fork it from the launch's stream and "
          "join it again; order the two with events",
          true};
}

/// The microseconds from first start to last end of the work after each flush. The engine's
/// activities are all on one stream, and one of them follows each sample. Anything but `count`
/// whole samples is a timing failure: no other timer stands in.
inline std::vector<double> sample_spans(std::vector<activity> activities, std::size_t count,
                                        std::size_t dropped = 0) {
  constexpr std::uint64_t skew_ns = 2000;  // Between the clocks of kernels and of copies.
  auto const incomplete = [](std::string const& cause) {
    return candidate_failure(outcome::not_timed, "CUPTI " + cause, true);
  };
  if (dropped > 0) throw incomplete("dropped " + std::to_string(dropped) + " records");
  for (auto const& one : activities) {
    if (one.start_ns == 0 || one.end_ns < one.start_ns)
      throw incomplete("gave a record without its times");
  }
  std::sort(activities.begin(), activities.end(),
            [](activity const& a, activity const& b) { return a.start_ns < b.start_ns; });

  auto const is_ours = [](activity const& one) { return one.is != activity::kind::work; };
  std::vector<double> spans;
  for (auto flush = activities.begin(); flush != activities.end(); ++flush) {
    if (flush->is != activity::kind::flush) continue;
    auto const next = std::find_if(flush + 1, activities.end(), is_ours);
    std::uint64_t end = 0;
    for (auto at = flush + 1; at != next; ++at) {
      end = std::max(end, at->end_ns);
      bool const early = at->start_ns + skew_ns < flush->end_ns;
      bool const late = next != activities.end() && at->end_ns > next->start_ns + skew_ns;
      if (at->stream == flush->stream || !(early || late)) continue;
      throw stray_work();
    }
    if (end > 0 && end > flush[1].start_ns)
      spans.push_back(static_cast<double>(end - flush[1].start_ns) / 1000);
  }
  if (spans.size() == count) return spans;
  throw incomplete("recorded GPU work for " + std::to_string(spans.size()) + " of " +
                   std::to_string(count) + " launches");
}

}  // namespace tourney::detail
