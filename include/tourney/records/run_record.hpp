#pragma once

// Slow to compile: include it from .ipp files only.

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "tourney/search/measurement.hpp"
#include "tourney/search/notes.hpp"
#include "tourney/search/workload.hpp"
#include "tourney/support/record.hpp"

namespace tourney::detail {

// clang-format off
struct attempt_record {
  BOOST_HANA_DEFINE_STRUCT(attempt_record,
    (std::string, stage),
    (json_text, config),          // Empty if the proposal was invalid.
    (tourney::outcome, outcome),
    (std::optional<double>, us),  // Empty unless it was measured.
    (double, at_seconds),
    (sparse_text, message),
    (sparse_number, compile_seconds));  // If it waited for a compiler, real or simulated.
};

/// All that is kept of one run.
struct run_record {
  BOOST_HANA_DEFINE_STRUCT(run_record,
    (std::string, workload),
    (std::string, family),
    (std::string, arm),
    (int, repetition),                       // From 1.
    (std::uint64_t, seed),
    (int, position),                         // Its turn within the block, from 0.
    // "completed", or "failed" if it has no winner or its arm could not do what its name says.
    // Older records have "censored" for a completed run whose seconds ran out.
    (std::string, status),
    (std::string, message),                  // Why it failed, or why its winner did.
    (json_text, selected_config),            // Empty without a winner.
    (std::optional<double>, search_best_us), // The winner's time during the search.
    (bool, correct),                         // The winner passed the finals.
    (std::optional<double>, selected_us),    // The winner's time on fresh samples.
    (std::optional<double>, readiness_seconds),
    (std::optional<double>, optimum_us),     // Of a sweep, where there is one.
    (run_notes, notes),
    (std::vector<attempt_record>, attempts));
};
// clang-format on

inline attempt_record record_of(std::string stage, json_text chosen, measurement const& result,
                                double at_seconds) {
  return {std::move(stage),
          std::move(chosen),
          result.status,
          result.ok() ? std::optional(result.us) : std::nullopt,
          at_seconds,
          result.message,
          {}};
}

/// A campaign in memory.
struct study_results {
  std::vector<run_record> runs;
  std::vector<std::string> arms;  ///< In declared order; empty if there is no manifest.
  std::string mode;               ///< "live" or "replayed"; empty if unknown.
  std::string gpu;
  int planned_runs = 0;             ///< 0 if unknown.
  std::vector<workload> workloads;  ///< Without their spaces; empty if there is no manifest.
  std::map<std::string, std::string> controls{};
};

}  // namespace tourney::detail
