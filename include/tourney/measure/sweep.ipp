#pragma once

#include <algorithm>
#include <limits>
#include <numeric>

#include "tourney/measure/sweep.hpp"
#include "tourney/records/landscape_file.hpp"
#include "tourney/records/manifest.hpp"
#include "tourney/search/causes.hpp"
#include "tourney/search/measurement_json.hpp"
#include "tourney/support/progress.hpp"
#include "tourney/support/random.hpp"

namespace tourney::detail {

inline constexpr file_format sweep_journal_format{"tourney sweep journal", 1};

inline controls controls_of(landscape const& swept) {
  controls all = controls_of(swept.workload);
  all.insert({{"timing policy", swept.timing}, {"toolkit", swept.toolkit}});
  return all;
}

inline void require_same_sweep(controls const& stored, landscape const& now, fs::path const& path) {
  require_same_controls(stored, controls_of(now), path, "Remove it, or give another --out.");
}

/// Fills in the results that a journal holds, and says which configs those are.
inline std::vector<bool> resume_sweep(journal& log, fs::path const& path, landscape& swept) {
  std::vector<bool> done(swept.results.size());
  if (log.lines().empty()) {
    json header = sweep_journal_format.header();
    header["controls"] = controls_of(swept);
    log.append(to_text(header));
    return done;
  }
  json const header = parse_json(log.lines().front(), path.string());
  sweep_journal_format.require(header, path.string());
  require_same_sweep(decoding(path.string(), [&] { return header.at("controls").get<controls>(); }),
                     swept, path);
  for (std::size_t line = 1; line < log.lines().size(); ++line) {
    std::string const origin = fmt::format("line {} of {}", line + 1, path.string());
    try {
      json const entry = parse_json(log.lines()[line], origin);
      auto const [id, result] = decoding(origin, [&] {
        return std::pair(entry.at("config").get<config>(), read_measurement(entry));
      });
      if (id >= done.size()) throw error(origin + " names no config");
      swept.results[id] = result;
      done[id] = true;
    } catch (error const& damage) {
      fmt::print(stderr, "{}\n  Its config is measured again.\n", damage.what());
    }
  }
  return done;
}

/// The least of thousands of noisy times is a lucky one, so the fastest 5% are timed again,
/// together. If that leaves another config in front, it gets the same treatment.
inline void retime_fastest(landscape& swept, evaluator& measurer) {
  constexpr std::size_t share = 20;
  constexpr int most_passes = 4;
  auto& results = swept.results;
  std::vector<bool> retimed(results.size());
  for (int pass = 0; pass < most_passes; ++pass) {
    if (auto const best = swept.optimum(); !best || retimed[*best]) return;
    std::vector<config> fastest;
    for (config id = 0; id < results.size(); ++id) {
      if (results[id].ok()) fastest.push_back(id);
    }
    std::stable_sort(fastest.begin(), fastest.end(),
                     [&](config a, config b) { return results[a].us < results[b].us; });
    fastest.resize((fastest.size() + share - 1) / share);
    auto const fresh = measurer.compare(swept.workload, fastest);
    for (std::size_t at = 0; at < fastest.size(); ++at) {
      double const cost_of_an_attempt = results[fastest[at]].cost_seconds;
      results[fastest[at]] = fresh[at];
      results[fastest[at]].cost_seconds = cost_of_an_attempt;
      retimed[fastest[at]] = true;
    }
  }
}

TOURNEY_ENTRY landscape sweep(landscape blank, evaluator& measurer, fs::path const& folder) {
  landscape swept = std::move(blank);
  workload const& subject = swept.workload;
  fs::path const path = landscape_path(folder, subject.id);
  if (fs::exists(path)) {
    landscape stored = read_landscape(path);
    require_same_sweep(controls_of(stored), swept, path);
    return stored;
  }

  swept.results.resize(subject.space.size());
  fs::path const journal_path = folder / (file_name_for(subject.id) + ".partial.jsonl");
  journal log(journal_path);
  auto const done = resume_sweep(log, journal_path, swept);

  // In a random order, so that drift does not look like the effect of a knob.
  std::vector<config> order(subject.space.size());
  std::iota(order.begin(), order.end(), config{0});
  random_stream(hash_name(subject.id)).shuffle(order);

  measurer.open(subject);
  progress meter("configs", order.size());
  meter.skip(std::count(done.begin(), done.end(), true));
  failure_tally failures;
  double best_us = std::numeric_limits<double>::infinity();
  for (config const id : order) {
    measurement& result = swept.results[id];
    if (!done[id]) {
      result = measurer.measure(subject, id, best_us);
      json entry = measurement_json(result);
      entry["config"] = id;
      log.append(to_text(entry), durability::cached);
      meter.advance(subject.id);
    }
    failures.add(result);
    if (result.ok()) best_us = std::min(best_us, result.us);
  }
  retime_fastest(swept, measurer);
  if (!swept.optimum()) {
    fs::remove(journal_path);
    throw error(fmt::format("every config of {} failed: {}", subject.id, failures.text()));
  }
  write_landscape(path, swept);
  fs::remove(journal_path);
  return swept;
}

}  // namespace tourney::detail
