#pragma once

// Slow to compile: include it from .ipp files only.

#include <vector>

#include "tourney/measure/finals.hpp"
#include "tourney/search/json.hpp"
#include "tourney/study/driver.hpp"

namespace tourney::detail {

/// Holds the finals of a block's winners.
inline void time_winners(venue const& place, std::vector<run_record>& block) {
  std::vector<run_record*> claimants;
  std::vector<config> winners;
  for (auto& record : block) {
    if (record.selected_config.empty()) continue;
    claimants.push_back(&record);
    winners.push_back(stored_config(place.subject.space, record.selected_config,
                                    "a stored winner of " + record.workload));
  }
  auto const results = finals(place.where, place.subject, winners);
  for (std::size_t at = 0; at < winners.size(); ++at) {
    measurement const& fresh = results.of(winners[at]);
    claimants[at]->correct = fresh.ok();
    claimants[at]->selected_us = fresh.ok() ? std::optional(fresh.us) : std::nullopt;
    claimants[at]->message = fresh.message;
  }
}

}  // namespace tourney::detail
