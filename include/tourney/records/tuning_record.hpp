#pragma once

// Slow to compile: include it from .ipp files only.

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "tourney/records/run_record.hpp"

namespace tourney::detail {

/// All that is kept of the tuning of one workload.
struct tuning_record {
  using named_texts = std::map<std::string, std::string>;

  // clang-format off
  BOOST_HANA_DEFINE_STRUCT(tuning_record,
    (std::string, objective),
    (double, value),                         // The winner's, from the finals.
    (std::optional<double>, default_value),  // Empty if the default config failed.
    (int, attempts),
    (std::string, failures),                 // Counts by cause, with an example of each.
    (std::vector<json_text>, leaders),       // The finalists that passed, the winner first.
    (named_texts, controls),
    (tourney::workload, workload),
    (std::vector<attempt_record>, finals),
    (std::optional<bool>, shares_state),     // A leader's prepare fills __constant__ memory, say.
    (std::optional<run_record>, run));       // Empty in version 1.
  // clang-format on

  /// A line for each config that was wrong or crashed, in the search or in the finals.
  [[nodiscard]] std::vector<attempt_record> disqualified() const {
    std::map<std::string, attempt_record> found;
    for (auto const* lines : {&finals, run ? &run->attempts : &finals}) {
      for (auto const& line : *lines) {
        if (disqualifies(line.outcome)) found.emplace(line.config, line);
      }
    }
    std::vector<attempt_record> all;
    all.reserve(found.size());
    for (auto& entry : found) all.push_back(std::move(entry.second));
    return all;
  }
};

}  // namespace tourney::detail
