#pragma once

// Slow to compile: include it from .ipp files only.

#include <string>

#include "tourney/study/campaign.hpp"
#include "tourney/records/run_record.hpp"
#include "tourney/search/causes.hpp"
#include "tourney/search/space_json.hpp"

namespace tourney::detail {

inline void record_ledger(run const& finished, run_record& record) {
  failure_tally failures;
  for (auto const& line : finished.history()) {
    failures.add(line.result);
    record.attempts.push_back(
        {line.stage, line.id ? to_text(config_json(finished.space(), *line.id)) : "",
         line.result.status, line.result.us, line.at_seconds, line.result.message});
  }
  record.attempted = static_cast<int>(record.attempts.size());
  if (record.status == "failed") return;
  if (auto const best = finished.best()) {
    record.selected_config = to_text(config_json(finished.space(), *best->id));
    record.search_best_us = best->result.us;
  } else {
    record.status = "failed";
    record.message = record.attempts.empty() ? "the arm proposed nothing"
                                             : "every attempt failed: " + failures.text();
  }
}

/// One arm's search of one workload, up to its choice of a winner.
inline run_record search_once(campaign const& plan, venue const& place, entrant const& player,
                              int repetition) {
  run_record record;
  record.workload = place.subject.id;
  record.family = place.subject.family;
  record.arm = player.name;
  record.repetition = repetition;
  record.seed = campaign::first_seed + repetition - 1;
  record.optimum_us = place.optimum_us;
  auto const fail = [&](std::exception const& cause) {
    record.status = "failed";
    record.message = cause.what();
  };
  try {
    place.measurer->open(place.subject);
  } catch (error const& cause) {
    fail(cause);
    return record;
  }

  // Shapes of a family often share a space. Without the id, they would share their draws too.
  std::uint64_t const stream = record.seed ^ player.salt ^ hash_name(place.subject.id);
  run current(place.subject, *place.measurer, {plan.limits, stream, repetition, plan.time});
  current.state().stage = player.name;
  try {
    player.search(current);
  } catch (budget_spent const&) {  // The arm's regular end, if it does not watch `done()`.
  } catch (campaign_stopped const&) {
    throw;
  } catch (std::exception const& cause) {
    fail(cause);
  }
  double const seconds = current.state().clock.seconds();
  if (place.has_costs) record.readiness_seconds = seconds;
  if (record.status != "failed" && seconds >= plan.limits.seconds && current.remaining() > 0) {
    record.status = "censored";
  }
  record.notes = current.state().notes;
  record_ledger(current, record);
  return record;
}

}  // namespace tourney::detail
