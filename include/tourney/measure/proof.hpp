#pragma once

#include <algorithm>
#include <numeric>
#include <vector>

#include "tourney/measure/station.hpp"
#include "tourney/records/history.hpp"
#include "tourney/support/random.hpp"

namespace tourney::detail {

/// Throws unless the check rejects every broken form of a correct config's result.
inline void require_strong_check(device_tools& gpu, workload const& subject, config correct) {
  for (auto const& [mistake, caught] : gpu.prove_check(subject, correct)) {
    if (caught) continue;
    throw error("the check passes a result with " + mistake +
                "; tighten the tolerance, or choose inputs in which every term shows");
  }
}

struct check_report {
  std::vector<config> passed;
  std::vector<observation> failed;
  accuracy largest;  ///< Among those that passed.
};

/// Checks the default and then others, in a fixed random order, until a few have failed.
inline check_report check_configs(device_tools& gpu, workload const& subject, std::size_t most) {
  constexpr std::size_t enough_failures = 5;
  std::vector<config> order(subject.space.size());
  std::iota(order.begin(), order.end(), config{0});
  random_stream(0).shuffle(order);
  std::iter_swap(order.begin(),
                 std::find(order.begin(), order.end(), *subject.space.default_config()));
  order.resize(std::min(most, order.size()));

  check_report report;
  for (config const id : order) {
    try {
      accuracy const found = gpu.check(subject, id);
      report.largest = {std::max(report.largest.relative_l2, found.relative_l2),
                        std::max(report.largest.worst, found.worst)};
      report.passed.push_back(id);
    } catch (candidate_failure const& cause) {
      report.failed.push_back({id, failure(cause.status, cause.what())});
      if (report.failed.size() == enough_failures) break;
    }
  }
  return report;
}

}  // namespace tourney::detail
