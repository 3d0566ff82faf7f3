#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "tourney/search/run.hpp"

namespace tourney {

struct tune_options {
  budget limits{};
  std::string arm = "auto";               ///< Any shipped arm, or one of the study's.
  std::filesystem::path store = "tuned";  ///< Where results are kept, for reruns and for `export`.
  bool again = false;                     ///< Search even if the store or a corpus has the answer.
  bool sanitize = false;                  ///< Winners must also pass compute-sanitizer.
  std::filesystem::path corpus{};         ///< Past results to start from.
  std::filesystem::path replies{};  ///< For an LLM arm: recorded replies, in place of a model.
  bool online = false;              ///< For an LLM arm: its provider's public host may be asked.
  std::vector<std::filesystem::path> priors{};  ///< Results from other GPUs, shapes or versions.
};

/// The result of tuning one workload.
struct tuned {
  std::string workload;
  std::string gpu;
  std::string objective;
  std::string config;  ///< The winner, as a JSON object.
  double value = 0;    ///< Of the objective, from fresh samples: microseconds, for time.
  std::optional<double> default_value;  ///< Empty if the default config failed.
  int attempts = 0;
  std::string failures;  ///< Counts by cause, with an example of each; empty if there were none.
  bool stored = false;   ///< It comes from the store, and nothing was measured.
};

}  // namespace tourney
