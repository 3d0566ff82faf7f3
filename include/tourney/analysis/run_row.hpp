#pragma once

#include <algorithm>
#include <array>
#include <map>
#include <string>
#include <vector>

#include "tourney/records/run_record.hpp"
#include "tourney/support/averages.hpp"

namespace tourney::detail::analysis {

using stats::number;

/// By outcome.
using attempt_counts = std::array<number, outcome_names.size()>;

/// An attempt that was faster than all before it.
struct improvement {
  int attempt = 0;  ///< From 1.
  double at_seconds = 0;
  double ms = 0;
  bool operator==(improvement const&) const = default;
};

/// One line of per_run.csv. Unlike in a run's record, any figure may be unknown.
struct run_row {
  std::string workload, family, arm;
  number repetition;
  std::string seed, status;
  bool correct = false;
  number latency_ms, readiness_seconds, search_best_ms, optimum_ms;
  number incumbent_ms;  ///< The fastest attempt.
  number attempted, evaluations, distinct_configs, llm_attempts, lfbo_attempts, position;
  attempt_counts outcomes;
  number requests, input_tokens, output_tokens, truncated_replies, unusable_replies;
  bool llm_wait_missing = false;
  number tier;
  std::string decision, mode, gpu, model, selected_config, message;

  // All that is kept of a ledger. Both are empty if the row comes from per_run.csv alone.
  std::vector<improvement> improvements;
  number last_attempt_seconds;

  bool operator==(run_row const&) const = default;

  /// Only such runs enter the statistics.
  [[nodiscard]] bool counts() const { return status == "completed" && correct && latency(); }

  [[nodiscard]] number latency() const { return plausible(latency_ms); }
  [[nodiscard]] number readiness() const { return plausible(readiness_seconds); }

  /// Retrieval changed what the run did.
  [[nodiscard]] bool treated() const { return !decision.empty() && decision != "BaselineSearch"; }

  /// Far wider than any real time, and narrow enough for every ratio to be finite.
  static number plausible(number time) { return time >= 1e-12 && time <= 1e12 ? time : number(); }
};

template <class Cell, class Counts>
void outcome_columns(Cell& cell, Counts& counts) {
  for (std::size_t at = 0; at < counts.size(); ++at) {
    cell("attempts_" + std::string(outcome_names[at]), counts[at]);
  }
}

/// The columns of per_run.csv, for both reading and writing.
inline constexpr auto per_run_columns = [](auto& cell, auto& row) {
  cell("workload", row.workload);
  cell("arm", row.arm);
  cell("repetition", row.repetition);
  cell("random_seed", row.seed);
  cell("status", row.status);
  cell("correct", row.correct);
  cell("selected_latency_ms", row.latency_ms);
  cell("readiness_seconds", row.readiness_seconds);
  cell("internal_selected_performance", row.search_best_ms);
  cell("incumbent_best_perf", row.incumbent_ms);
  cell("attempted", row.attempted);
  cell("provider_requests", row.requests);
  cell("input_tokens", row.input_tokens);
  cell("output_tokens", row.output_tokens);
  cell("tier", row.tier);
  cell("decision", row.decision);
  cell("evaluation_count", row.evaluations);
  cell("llm_attempts", row.llm_attempts);
  cell("lfbo_attempts", row.lfbo_attempts);
  cell("family", row.family);
  cell("position", row.position);
  cell("llm_wait_missing", row.llm_wait_missing);
  cell("optimum_ms", row.optimum_ms);
  cell("distinct_configs", row.distinct_configs);
  outcome_columns(cell, row.outcomes);
  cell("truncated_replies", row.truncated_replies);
  cell("unusable_replies", row.unusable_replies);
  cell("mode", row.mode);
  cell("gpu", row.gpu);
  cell("model", row.model);
  cell("selected_config", row.selected_config);
  cell("message", row.message);
};

/// A study's runs, from either source.
struct run_rows {
  std::vector<run_row> rows{};
  std::vector<std::string> arms{};  ///< In declared order; empty without a manifest.
  int planned_runs = 0;
  std::vector<std::string> notes{};               ///< What a reader of the results must know.
  std::map<std::string, std::string> controls{};  ///< Empty without a manifest.
};

inline number milliseconds(number us) { return us ? *us / 1000 : number(); }

/// The next attempt of a ledger, whose first is 1.
inline void note_attempt(run_row& row, int attempt, double at_seconds, number ms) {
  if (ms > 0 && (row.improvements.empty() || *ms < row.improvements.back().ms))
    row.improvements.push_back({attempt, at_seconds, *ms});
  row.last_attempt_seconds = at_seconds;
}

inline void count_attempts(run_row& row, std::vector<attempt_record> const& ledger) {
  auto const count = [](number& tally) { tally = tally.value_or(0) + 1; };
  row.outcomes.fill(0);
  row.distinct_configs = 0;
  int attempt = 0;
  for (auto const& line : ledger) {
    count(row.outcomes[static_cast<std::size_t>(line.outcome)]);
    if (line.outcome != outcome::invalid && line.outcome != outcome::duplicate) {
      count(row.distinct_configs);
    }
    if (line.stage == "initial" || line.stage.starts_with("llm")) count(row.llm_attempts);
    if (line.stage.starts_with("lfbo")) count(row.lfbo_attempts);
    if (line.us) {
      row.incumbent_ms = std::min(*line.us / 1000, row.incumbent_ms.value_or(*line.us));
    }
    note_attempt(row, ++attempt, line.at_seconds, milliseconds(line.us));
  }
  row.improvements.shrink_to_fit();
  row.evaluations = row.distinct_configs;
}

inline run_row row_of(run_record const& record, study_results const& results) {
  run_row row;
  row.workload = record.workload;
  row.family = record.family;
  row.arm = record.arm;
  row.repetition = record.repetition;
  row.seed = std::to_string(record.seed);
  row.status = record.status == "censored" ? "completed" : record.status;
  row.correct = record.correct;
  row.latency_ms = milliseconds(record.selected_us);
  row.readiness_seconds = record.readiness_seconds;
  row.search_best_ms = milliseconds(record.search_best_us);
  row.optimum_ms = milliseconds(record.optimum_us);
  row.attempted = record.attempts.size();
  row.position = record.position;
  row.requests = record.notes.provider_requests;
  row.input_tokens = record.notes.input_tokens;
  row.output_tokens = record.notes.output_tokens;
  row.truncated_replies = record.notes.truncated_replies;
  row.unusable_replies = record.notes.unusable_replies;
  row.llm_wait_missing = record.notes.llm_wait_missing;
  row.tier = record.notes.tier;
  row.decision = record.notes.decision;
  row.mode = results.mode;
  row.gpu = results.gpu;
  row.model = record.notes.model;
  row.selected_config = record.selected_config;
  row.message = record.message;
  count_attempts(row, record.attempts);
  return row;
}

}  // namespace tourney::detail::analysis
