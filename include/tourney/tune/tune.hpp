#pragma once

// Slow to compile: include it from .ipp files only.

#include <algorithm>
#include <cmath>
#include <functional>
#include <vector>

#include "tourney/search/causes.hpp"
#include "tourney/records/tuning_store.hpp"

namespace tourney::detail {

/// The L1 distance between the logarithms of two shapes of one family.
inline double shape_distance(workload const& a, workload const& b) {
  double distance = 0;
  for (std::size_t at = 0; at < std::min(a.shape.size(), b.shape.size()); ++at) {
    distance += std::abs(std::log(double(a.shape[at].extent) / double(b.shape[at].extent)));
  }
  return distance;
}

/// The default, then the leaders of the nearest shapes tuned before, where they are valid here.
inline std::vector<config> starting_configs(workload const& subject,
                                            std::vector<stored_tuning> const& shelf) {
  constexpr std::size_t shapes = 3;
  constexpr std::size_t leaders_each = 2;
  std::vector<stored_tuning const*> relatives;
  for (auto const& entry : shelf) {
    if (entry.subject.family == subject.family) relatives.push_back(&entry);
  }
  std::stable_sort(relatives.begin(), relatives.end(), [&](auto const* a, auto const* b) {
    return shape_distance(subject, a->subject) < shape_distance(subject, b->subject);
  });
  relatives.resize(std::min(shapes, relatives.size()));

  std::vector<config> starts{*subject.space.default_config()};
  for (auto const* const relative : relatives) {
    std::size_t const enough = starts.size() + leaders_each;
    for (auto const& leader : relative->leaders) {
      auto const found = find_config(subject.space, leader);
      if (found.index() == 0 && starts.size() < enough) starts.push_back(std::get<config>(found));
    }
  }
  return starts;
}

/// Times a run's leaders and the default again, together, and ranks them by those fresh samples.
inline stored_tuning crown_winner(run const& finished, evaluator& measurer) {
  constexpr std::size_t finalists = 4;
  workload const& subject = finished.workload();
  failure_tally failures;
  std::vector<attempt> ranked;
  for (auto const& line : finished.history()) {
    failures.add(line.result);
    if (line.result.ok()) ranked.push_back(line);
  }
  auto const faster = [](attempt const& a, attempt const& b) { return a.result.us < b.result.us; };
  std::stable_sort(ranked.begin(), ranked.end(), faster);

  std::vector<config> ids;
  for (auto const& line : ranked) {
    if (ids.size() < finalists || line.id == subject.space.default_config())
      ids.push_back(*line.id);
  }
  auto const fresh = measurer.compare(subject, ids);
  stored_tuning entry{{}, {}, subject, json::array()};
  ranked.clear();
  for (std::size_t at = 0; at < ids.size(); ++at) {
    failures.add(fresh[at]);
    if (!fresh[at].ok()) continue;
    ranked.push_back({ids[at], fresh[at], 0, ""});
    if (ids[at] == subject.space.default_config()) entry.result.default_value = fresh[at].us;
  }
  if (ranked.empty())
    throw error(fmt::format("no config of {} works: {}", subject.id, failures.text()));
  std::stable_sort(ranked.begin(), ranked.end(), faster);
  for (auto const& line : ranked) entry.leaders.push_back(config_json(subject.space, *line.id));

  entry.result.workload = subject.id;
  entry.result.gpu = subject.gpu;
  entry.result.config = to_text(entry.leaders[0]);
  entry.result.value = ranked.front().result.us;
  entry.result.attempts = static_cast<int>(finished.history().size());
  entry.result.failures = failures.text();
  return entry;
}

/// Tries `starts`, then searches. A `known` best config that still works needs no search.
inline stored_tuning tune_workload(workload const& subject, evaluator& measurer, budget limits,
                                   std::vector<config> const& starts, std::optional<config> known,
                                   std::function<void(run&)> const& search) {
  measurer.open(subject);
  run current(subject, measurer, {limits, hash_name(subject.id), 1, timekeeping::live});
  try {
    bool const settled = known && current.evaluate(*known).ok();
    for (config const id : std::span(starts).first(settled ? 1 : starts.size())) {
      if (!current.tried(id)) current.evaluate(id);
    }
    if (!settled) search(current);
  } catch (budget_spent const&) {  // The regular end of a small budget.
  }
  return crown_winner(current, measurer);
}

}  // namespace tourney::detail
