#pragma once

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "tourney/compile/look_ahead.hpp"
#include "tourney/measure/finals.hpp"
#include "tourney/records/history.hpp"
#include "tourney/search/samples.hpp"

namespace tourney::detail {

/// Throws unless the check rejects every broken form of a correct config's result.
inline void require_strong_check(device_tools& gpu, workload const& subject, config correct) {
  for (auto const& [mistake, caught] : gpu.prove_check(subject, correct)) {
    if (caught) continue;
    throw error("the check passes a result with " + mistake +
                "; tighten the tolerance, or choose inputs in which every term shows");
  }
}

/// Of the finalists that passed, whether the `prepare` of any fills memory that launchers share.
inline bool any_shares_state(device_tools& gpu, workload const& subject, standings const& result) {
  auto const passed = result.ranked();
  return std::any_of(passed.begin(), passed.end(),
                     [&](observation const& one) { return gpu.shares_state(subject, one.id); });
}

struct check_report {
  std::vector<config> passed;
  std::vector<observation> failed;
  /// Among those that passed: on the ordinary inputs, and then on each hard one, by its name.
  std::vector<std::pair<std::string, accuracy>> largest;
};

/// Checks the default and then others, in a fixed random order, until a few have failed.
inline check_report check_configs(station const& where, workload const& subject, std::size_t most) {
  constexpr std::size_t enough_failures = 5;
  device_tools& gpu = where.device();
  check_report report;
  report.passed = sample_configs(subject.space, most);
  auto inputs = gpu.hard_inputs(subject);
  inputs.insert(inputs.begin(), "");
  for (int kind = 0; kind < std::ssize(inputs); ++kind) {
    accuracy& largest = report.largest.emplace_back(inputs[kind], accuracy{}).second;
    look_ahead compiling(where.compiler.get(), subject, report.passed);
    for (config const id : std::exchange(report.passed, {})) {
      compiling.next();
      try {
        largest = larger_of(largest, gpu.check(subject, id, kind));
        report.passed.push_back(id);
      } catch (candidate_failure const& cause) {
        auto const told = kind == 0 ? cause : cause.in_context("on " + inputs[kind]);
        report.failed.push_back({id, failure(told.status, told.what())});
        if (report.failed.size() == enough_failures) return report;
      }
    }
  }
  return report;
}

}  // namespace tourney::detail
