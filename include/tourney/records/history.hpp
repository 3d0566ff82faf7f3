#pragma once

#include <algorithm>
#include <span>
#include <string>
#include <tuple>
#include <vector>

#include "tourney/records/landscape.hpp"
#include "tourney/support/averages.hpp"

namespace tourney::detail {

struct observation {
  config id = 0;
  measurement result;
  bool fresh = false;  ///< From finals, so it was not picked for being low.
};

/// What is known of one workload, whichever kind of file it came from. If that file has no space,
/// the workload's is made of the configs observed.
struct history {
  workload subject;
  std::vector<observation> observations;
  std::string origin{};  ///< As in "landscape softmax-4096x1024.json.gz".
};

inline std::vector<observation> observations_of(landscape const& recorded) {
  std::vector<observation> all;
  all.reserve(recorded.results.size());
  for (config id = 0; id < recorded.results.size(); ++id) all.push_back({id, recorded.results[id]});
  return all;
}

/// One result for each config, in order of id: its failure if it ever failed, and otherwise its
/// median time, over the fresh ones if there are any.
inline std::vector<observation> verdicts_of(std::vector<observation> seen) {
  std::erase_if(seen, [](observation const& one) {
    auto const status = one.result.status;  // These three say nothing about a config.
    return status == outcome::invalid || status == outcome::duplicate ||
           status == outcome::not_timed;
  });
  auto const order = [](observation const& one) {
    return std::tuple(one.id, one.result.ok(), !one.fresh);
  };
  std::stable_sort(seen.begin(), seen.end(), [&](auto& a, auto& b) { return order(a) < order(b); });
  std::vector<observation> verdicts;
  for (auto next = seen.begin(); next != seen.end();) {
    observation& verdict = verdicts.emplace_back(*next);
    std::vector<double> times;
    for (; next != seen.end() && next->id == verdict.id; ++next) {
      if (order(*next) == order(verdict)) times.push_back(next->result.us);
    }
    verdict.result.us = *stats::median(std::move(times));
  }
  return verdicts;
}

/// Those that are correct, fastest first, and as given among equals.
inline std::vector<observation> fastest_first(std::vector<observation> seen) {
  std::erase_if(seen, [](observation const& one) { return !one.result.ok(); });
  std::stable_sort(seen.begin(), seen.end(),
                   [](auto const& a, auto const& b) { return a.result.us < b.result.us; });
  return seen;
}

/// The configs of the first `count`, or of all if there are fewer.
inline std::vector<config> first_configs(std::span<observation const> seen, std::size_t count) {
  std::vector<config> ids;
  for (auto const& one : seen.first(std::min(count, seen.size()))) ids.push_back(one.id);
  return ids;
}

}  // namespace tourney::detail
