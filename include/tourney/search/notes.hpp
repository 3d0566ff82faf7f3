#pragma once

#include <optional>
#include <string>
#include <vector>

namespace tourney::detail {

/// What a run's arm used besides its attempts.
struct run_notes {
  int provider_requests = 0;
  std::optional<long long> input_tokens;  ///< Empty unless every reply reported its count.
  std::optional<long long> output_tokens;
  int truncated_replies = 0;
  int unusable_replies = 0;       ///< Refused, empty, or without one valid config.
  bool llm_wait_missing = false;  ///< A reply had no latency, so readiness lacks its wait.
  std::string model;

  std::optional<int> tier;  ///< Empty if the arm does not retrieve.
  std::string decision = "BaselineSearch";
  std::vector<std::string> neighbours;
};

}  // namespace tourney::detail
