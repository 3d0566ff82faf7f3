#pragma once

#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

#include "tourney/records/run_record.hpp"
#include "tourney/support/random.hpp"

namespace testing {

/// An arm whose attempts improve on the last by the same factor until they reach `final_ratio`
/// times the optimum. Each attempt takes a second.
struct invented_arm {
  std::string name;
  double final_ratio = 1;
  int attempts = 8;
};

/// Workloads come three to a family, and the optimum of the nth is 10 n µs. Each run is slower by a
/// random share of up to `noise`.
inline tourney::detail::study_results invented_study(std::vector<invented_arm> const& arms,
                                                     int workloads = 12, int repetitions = 3,
                                                     double noise = 0) {
  tourney::detail::study_results study;
  study.mode = "replayed";
  study.gpu = "Test GPU";
  tourney::random_stream random(1);
  for (auto const& arm : arms) {
    study.arms.push_back(arm.name);
    for (int index = 0; index < workloads * repetitions; ++index) {
      int const workload = index / repetitions;
      auto& run = study.runs.emplace_back();
      run.family = "kernel" + std::to_string(workload / 3);
      run.workload = run.family + "-" + std::to_string(workload % 3);
      run.arm = arm.name;
      run.repetition = index % repetitions + 1;
      run.correct = true;
      run.optimum_us = 10.0 * (workload + 1);
      run.selected_us = *run.optimum_us * arm.final_ratio * (1 + noise * random.uniform());
      run.status = "completed";
      run.readiness_seconds = arm.attempts;
      for (int attempt = 1; attempt <= arm.attempts; ++attempt) {
        auto& line = run.attempts.emplace_back();
        line.us = *run.selected_us * std::pow(2.0, 1 - static_cast<double>(attempt) / arm.attempts);
        line.at_seconds = attempt;
      }
    }
  }
  return study;
}

}  // namespace testing
