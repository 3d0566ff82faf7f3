#pragma once

#include <numeric>

#include "tourney/compile/look_ahead.hpp"
#include "tourney/measure/finals.hpp"
#include "tourney/measure/sweep.hpp"
#include "tourney/records/landscape_file.hpp"
#include "tourney/records/sweep_journal.hpp"
#include "tourney/search/causes.hpp"
#include "tourney/support/progress.hpp"
#include "tourney/support/random.hpp"

namespace tourney::detail {

inline controls controls_of(landscape const& swept) {
  controls all = controls_of(swept.workload);
  all.insert({{"timing policy", swept.timing}, {"toolkit", swept.toolkit}});
  return all;
}

/// Holds finals for the fastest 5%, and again if that leaves another config in front, until the one
/// in front has fresh samples and passes as a winner.
inline void settle_fastest(station const& where, landscape& swept) {
  constexpr std::size_t share = 20;
  constexpr int most_full_passes = 4;
  std::vector<bool> timed(swept.results.size());
  auto const replace = [&](config id, measurement result) {
    result.cost_seconds = swept.results[id].cost_seconds;  // That of an attempt.
    result.compile_seconds = swept.results[id].compile_seconds;
    swept.results[id] = std::move(result);
  };
  for (int passes = 0; auto const best = swept.optimum();) {
    if (timed[*best]) {
      auto const fault = fault_in_winner(where, swept.workload, *best);
      if (!fault) return;
      replace(*best, *fault);
      continue;
    }
    auto const ranked = fastest_first(observations_of(swept));
    auto const count = ++passes > most_full_passes ? 1 : (ranked.size() + share - 1) / share;
    for (auto const& one :
         finals(where, swept.workload, first_configs(ranked, count), scrutiny::none).all) {
      replace(one.id, one.result);
      timed[one.id] = true;
    }
  }
}

TOURNEY_ENTRY landscape sweep(station const& where, workload const& subject,
                              fs::path const& folder) {
  if (!subject.space.listed()) {
    throw error(fmt::format("{} has about {:.1e} configs, too many to list or to sweep; use `tune`",
                            subject.id, subject.space.count().configs));
  }
  landscape swept{subject, std::vector<measurement>(subject.space.size()), true, where.timing,
                  where.toolkit};
  if (where.time == timekeeping::live)
    swept.toolkit += ", code " + where.variants->identity(subject).second;
  if (where.tools) swept.timing += std::string("; ") + check_policy;
  if (where.sanitized) swept.timing += "; sanitized";
  fs::path const path = landscape_path(folder, subject.id);
  if (fs::exists(path)) {
    landscape stored = read_landscape(path);
    require_same_controls(controls_of(stored), controls_of(swept), path,
                          "Remove it, or give another --out.");
    return stored;
  }

  sweep_journal log(folder / (file_name_for(subject.id) + ".partial.jsonl"), controls_of(swept));
  std::vector<bool> done(swept.results.size());
  for (auto const& one : log.read(subject).observations) {
    swept.results[one.id] = one.result;
    done[one.id] = true;
  }

  // In a random order, so that drift does not look like the effect of a knob.
  std::vector<config> order(subject.space.size());
  std::iota(order.begin(), order.end(), config{0});
  random_stream(hash_name(subject.id)).shuffle(order);

  where.measurer->open(subject);
  progress meter("configs", order.size());
  meter.skip(std::count(done.begin(), done.end(), true));
  std::vector<config> left;
  std::copy_if(order.begin(), order.end(), std::back_inserter(left),
               [&](config id) { return !done[id]; });
  look_ahead compiling(where.compiler.get(), subject, left);
  double best_us = HUGE_VAL;
  for (config const id : order) {
    measurement& result = swept.results[id];
    if (!done[id]) {
      double const compile_seconds = compiling.next().seconds;
      result = where.measurer->measure(subject, id, best_us);
      result.compile_seconds += compile_seconds;
      result.cost_seconds += compile_seconds;
      log.append(id, result);
      meter.advance(subject.id + where.compiling());
    }
    if (result.ok()) best_us = std::min(best_us, result.us);
  }

  settle_fastest(where, swept);
  if (swept.optimum()) write_landscape(path, swept);
  log.remove();
  if (swept.optimum()) return swept;
  failure_tally failures;
  for (auto const& result : swept.results) failures.add(result);
  throw error(fmt::format("every config of {} failed: {}", subject.id, failures.text()));
}

TOURNEY_ENTRY bench_result bench(station const& where, landscape const& swept) {
  constexpr std::size_t shortlist = 4;
  let_gpu_rest();
  auto const result =
      crown(where, swept.workload, fastest_first(observations_of(swept)), shortlist);
  auto const ranked = result.ranked();
  if (ranked.empty()) throw error("all its configs now fail: " + result.all[0].result.message);
  let_gpu_rest();
  return {ranked[0].id, where.device().compare_with_peer(swept.workload, ranked[0].id)};
}

}  // namespace tourney::detail
