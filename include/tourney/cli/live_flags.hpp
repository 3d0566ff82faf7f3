#pragma once

#include <CLI/CLI.hpp>
#include <memory>
#include <string>
#include <vector>

#include "tourney/study/selection.hpp"
#include "tourney/study/venues.hpp"

namespace tourney::detail {

inline void add_workload_flag(CLI::App& command, std::vector<std::string>& patterns) {
  command
      .add_option("--workloads", patterns,
                  "Globs, family names, or ids of any shape, separated by commas (default: all)")
      ->delimiter(',');
}

inline void add_limit_flag(CLI::App& command, live_options& options) {
  command
      .add_option("--candidate-seconds", options.candidate_seconds,
                  "How long a candidate may take before it counts as hung")
      ->check(CLI::PositiveNumber)
      ->capture_default_str();
}

inline void add_sanitize_flag(CLI::App& command, live_options& options) {
  command.add_flag("--sanitize", options.sanitize,
                   "Winners must also pass compute-sanitizer's memcheck and racecheck");
}

inline void add_objective_flag(CLI::App& command, live_options& options) {
  command
      .add_option("--objective", options.objective,
                  "What to minimise: time, warm, energy, or your own")
      ->capture_default_str();
}

inline void add_in_flight_flag(CLI::App& command, int& in_flight) {
  command
      .add_option("--in-flight", in_flight, "How many proposals may wait for a compiler at once")
      ->check(CLI::Range(1, 1024));
}

inline void add_compile_flags(CLI::App& command, compile_options& options) {
  auto& group = *command.add_option_group("Compiling on demand");
  group
      .add_option("--compilers", options.compilers,
                  "How many run at once (default: by the cores and the memory)")
      ->check(CLI::Range(1, 1024));
  group.add_option("--compile-seconds", options.seconds, "How long one may take")
      ->check(CLI::PositiveNumber)
      ->capture_default_str();
  group
      .add_option("--compile-memory", options.mebibytes,
                  "The MiB that each of its processes may map")
      ->check(CLI::Range(64, 1 << 24))
      ->capture_default_str();
}

inline void add_live_flags(CLI::App& command, live_options& options) {
  add_workload_flag(command, options.workloads);
  add_limit_flag(command, options);
  add_sanitize_flag(command, options);
  add_compile_flags(command, options.compiling);
}

/// Calls `work` for each workload. One that fails is reported and does not stop the others, but
/// the command fails in the end.
template <class Work>
void for_each_venue(std::vector<venue> const& chosen, Work const& work) {
  std::vector<std::string> failed;
  for (auto const& place : chosen) {
    try {
      work(place);
    } catch (error const& cause) {
      if (chosen.size() == 1) throw;
      fmt::print(stderr, "{}: {}\n", place.subject.id, cause.what());
      failed.push_back(place.subject.id);
    }
    std::fflush(stdout);
  }
  if (!failed.empty()) throw error(fmt::format("failed: {}", fmt::join(failed, ", ")));
}

}  // namespace tourney::detail
