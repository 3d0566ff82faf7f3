#pragma once

// Slow to compile: include it from .ipp files only.

#include <algorithm>
#include <cmath>
#include <optional>

#include "tourney/measure/finals.hpp"
#include "tourney/measure/proof.hpp"
#include "tourney/records/tuning_record.hpp"
#include "tourney/search/causes.hpp"
#include "tourney/search/json.hpp"
#include "tourney/study/driver.hpp"

namespace tourney::detail {

/// What an earlier tuning of the workload leaves to the next.
struct precedent {
  std::optional<config> winner{};
  std::vector<attempt_record> barred{};  ///< Lines of configs that failed on the same code.
};

/// Beyond three standard errors of the two medians, and beyond what differs from one process to
/// the next: a hundredth, and in a time two steps of the GPU's timer.
inline bool is_clearly_better(measurement const& rival, measurement const& holder, bool is_time) {
  constexpr double timer_step_us = 0.032;
  auto const error_of = [](measurement const& one) {
    return 1.858 * one.spread * one.us / std::sqrt(std::max(1, one.samples));
  };
  return holder.us - rival.us > std::max({3 * std::hypot(error_of(rival), error_of(holder)),
                                          holder.us / 100, is_time ? 2.1 * timer_step_us : 0});
}

/// Holds the finals of a run's best few, the default and the earlier winner, and ranks them by
/// those fresh samples. The earlier winner stays unless it is clearly beaten, since another config
/// may round differently in a product that has shipped.
inline tuning_record crown_winner(venue const& place, run_record searched, precedent earlier = {},
                                  std::string const& objective = time_objective) {
  constexpr std::size_t finalists = 4;
  workload const& subject = place.subject;
  auto const usual = subject.space.default_config();
  auto correct = fastest_first(observations_of(searched, subject.space));
  for (auto const& line : earlier.barred) {
    config const id =
        stored_config(subject.space, line.config, "a stored attempt on " + subject.id);
    std::erase_if(correct, [&](observation const& one) { return one.id == id; });
    if (earlier.winner == id) earlier.winner.reset();
  }
  for (auto const& one : observations_of(searched, subject.space)) {
    if (one.id == earlier.winner && disqualifies(one.result.status)) earlier.winner.reset();
  }
  std::vector<config> also;
  if (earlier.winner) also.push_back(*earlier.winner);
  for (auto const& one : correct) {
    if (one.id == usual) also.push_back(one.id);
  }
  auto result = crown(place.where, subject, correct, finalists, also);
  for (auto& one : result.all) {  // An export falls back on the default, so it is a winner too.
    if ((one.id != usual && one.id != earlier.winner) || !one.result.ok()) continue;
    one.result = fault_in_winner(place.where, subject, one.id).value_or(one.result);
  }

  tuning_record tuning{};
  tuning.objective = objective;
  tuning.finals = earlier.barred;
  failure_tally failures;
  for (auto const& line : searched.attempts) failures.add(failure(line.outcome, line.message));
  for (auto const& one : result.all) {
    failures.add(one.result);
    tuning.finals.push_back(record_of("finals", config_text(subject.space, one.id), one.result, 0));
    if (one.id == usual) tuning.default_value = tuning.finals.back().us;
  }
  auto ranked = result.ranked();
  if (ranked.empty())
    throw error(fmt::format("no config of {} works: {}", subject.id, failures.text()));
  auto const holder = std::find_if(ranked.begin(), ranked.end(), [&](observation const& one) {
    return one.id == earlier.winner;
  });
  if (holder != ranked.end() &&
      !is_clearly_better(ranked.front().result, holder->result, objective == time_objective)) {
    std::rotate(ranked.begin(), holder, holder + 1);
  }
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
