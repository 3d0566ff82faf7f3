#pragma once

// Slow to compile: include it from .ipp files only.

#include <algorithm>

#include "tourney/measure/finals.hpp"
#include "tourney/measure/proof.hpp"
#include "tourney/records/tuning_record.hpp"
#include "tourney/search/causes.hpp"
#include "tourney/search/json.hpp"
#include "tourney/study/driver.hpp"

namespace tourney::detail {

/// Holds the finals of a run's best few and the default, and ranks them by those fresh samples.
/// `barred` are lines of configs that failed an earlier tuning of the same code.
inline tuning_record crown_winner(venue const& place, run_record searched,
                                  std::vector<attempt_record> const& barred = {}) {
  constexpr std::size_t finalists = 4;
  workload const& subject = place.subject;
  auto const usual = subject.space.default_config();
  auto correct = fastest_first(observations_of(searched, subject.space));
  for (auto const& line : barred) {
    config const id =
        stored_config(subject.space, line.config, "a stored attempt on " + subject.id);
    std::erase_if(correct, [&](observation const& one) { return one.id == id; });
  }
  std::vector<config> also;
  for (auto const& one : correct) {
    if (one.id == usual) also.push_back(one.id);
  }
  auto result = crown(place.where, subject, correct, finalists, also);
  for (auto& one : result.all) {  // An export falls back on the default, so it is a winner too.
    if (one.id != usual || !one.result.ok()) continue;
    one.result = fault_in_winner(place.where, subject, one.id).value_or(one.result);
  }

  tuning_record tuning{};
  tuning.finals = barred;
  failure_tally failures;
  for (auto const& line : searched.attempts) failures.add(failure(line.outcome, line.message));
  for (auto const& one : result.all) {
    failures.add(one.result);
    tuning.finals.push_back(record_of("finals", config_text(subject.space, one.id), one.result, 0));
    if (one.id == usual) tuning.default_value = tuning.finals.back().us;
  }
  auto const ranked = result.ranked();
  if (ranked.empty())
    throw error(fmt::format("no config of {} works: {}", subject.id, failures.text()));
  if (auto const& gpu = place.where.tools) {
    require_strong_check(*gpu, subject, ranked.front().id);
    tuning.shares_state = any_shares_state(*gpu, subject, result);
  }
  for (auto const& one : ranked) tuning.leaders.push_back(config_text(subject.space, one.id));
  tuning.value = ranked.front().result.us;
  tuning.attempts = static_cast<int>(searched.attempts.size());
  tuning.failures = failures.text();
  tuning.workload = subject;
  tuning.workload.space = {};
  searched.selected_config = tuning.leaders.front();
  searched.selected_us = tuning.value;
  searched.correct = true;
  tuning.run = std::move(searched);
  return tuning;
}

}  // namespace tourney::detail
