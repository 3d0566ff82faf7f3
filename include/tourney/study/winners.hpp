#pragma once

// Slow to compile: include it from .ipp files only.

#include <map>
#include <vector>

#include "tourney/measure/finals.hpp"
#include "tourney/search/json.hpp"
#include "tourney/study/driver.hpp"

namespace tourney::detail {

/// Marks a config as failed in a run's ledger, which until now showed its time.
inline void strike(run_record& record, json_text const& chosen, measurement const& fault) {
  for (auto& line : record.attempts) {
    if (line.config == chosen && line.us) {
      line.outcome = fault.status;
      line.us.reset();
      line.message = "as a winner: " + fault.message;
    }
  }
}

/// Gives the run the fastest config left in its ledger. False if there is none.
inline bool promote_next_best(run_record& record) {
  attempt_record const* best = nullptr;
  for (auto const& line : record.attempts) {
    if (line.us && (best == nullptr || line.us < best->us)) best = &line;
  }
  if (best == nullptr) return false;
  record.selected_config = best->config;
  record.search_best_us = best->us;
  return true;
}

/// Holds the finals of a block's winners. One that fails them, or that any run of the block saw
/// fail, gives way to its run's next best.
inline void time_winners(venue const& place, std::vector<run_record>& block) {
  std::map<std::string, measurement> disqualified;
  std::vector<run_record*> claimants;
  for (auto& record : block) {
    if (!record.selected_config.empty()) claimants.push_back(&record);
    for (auto const& line : record.attempts) {
      if (disqualifies(line.outcome))
        disqualified.emplace(line.config, failure(line.outcome, line.message));
    }
  }
  for (bool changed = true; std::exchange(changed, false);) {
    std::vector<config> winners;
    winners.reserve(claimants.size());
    for (auto const* record : claimants) {
      winners.push_back(stored_config(place.subject.space, record->selected_config,
                                      "a stored winner of " + record->workload));
    }
    auto const results = finals(place.where, place.subject, winners, scrutiny::all);
    auto next = winners.begin();
    for (auto* const record : std::exchange(claimants, {})) {
      measurement fresh = results.of(*next++);
      if (auto const known = disqualified.find(record->selected_config);
          fresh.ok() && known != disqualified.end()) {
        fresh = known->second;
      }
      record->correct = fresh.ok();
      record->selected_us = fresh.ok() ? std::optional(fresh.us) : std::nullopt;
      record->message = fresh.message;
      if (!fresh.ok()) strike(*record, record->selected_config, fresh);
      if (!fresh.ok() && !promote_next_best(*record)) continue;
      changed = changed || !fresh.ok();
      claimants.push_back(record);
    }
  }
}

}  // namespace tourney::detail
