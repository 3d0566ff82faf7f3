#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "tourney/search/measurement.hpp"
#include "tourney/search/notes.hpp"
#include "tourney/search/workload.hpp"

namespace tourney::detail {

struct attempt_record {
  std::string stage;
  std::string config;  ///< A JSON object; empty if the proposal was invalid.
  outcome status = outcome::measured;
  double us = 0;
  double at_seconds = 0;
  std::string message;
};

/// All that is kept of one run.
struct run_record {
  std::string workload;
  std::string family;
  std::string arm;
  int repetition = 1;  ///< From 1.
  std::uint64_t seed = 0;
  int position = 0;  ///< Its turn within the block, from 0.

  /// "completed"; "censored" if its seconds ran out; "failed" if it has no winner, or its arm
  /// could not do what its name says.
  std::string status = "completed";
  std::string message;  ///< Why it failed, or why its winner did.

  std::string selected_config;           ///< A JSON object; empty without a winner.
  std::optional<double> search_best_us;  ///< The winner's time during the search.
  bool correct = false;                  ///< The winner passed its second check.
  std::optional<double> selected_us;     ///< The winner's time on fresh samples.
  std::optional<double> readiness_seconds;
  std::optional<double> optimum_us;  ///< Of a sweep, where there is one.

  run_notes notes;
  int attempted = 0;
  std::vector<attempt_record> attempts;
};

/// What an analysis starts from.
struct study_results {
  std::vector<run_record> runs;
  std::vector<std::string> arms;  ///< In declared order; empty if there is no manifest.
  std::string mode;               ///< "live" or "replayed"; empty if unknown.
  std::string gpu;
  int planned_runs = 0;             ///< 0 if unknown.
  std::vector<workload> workloads;  ///< Without their spaces; empty if there is no manifest.
};

}  // namespace tourney::detail
