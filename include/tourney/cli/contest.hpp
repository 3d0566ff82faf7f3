#pragma once

#include <CLI/CLI.hpp>
#include <algorithm>
#include <charconv>
#include <memory>
#include <string>
#include <vector>

#include "tourney/analysis/analyze.hpp"
#include "tourney/study/campaign.hpp"
#include "tourney/cli/corpus_flags.hpp"
#include "tourney/cli/model_flags.hpp"
#include "tourney/study/selection.hpp"
#include "tourney/arms/llm/model_desk.hpp"
#include "tourney/records/campaign_folder.hpp"

// What `run`, `prompts` and `tourney replay` have in common: from flags and venues to a campaign.

namespace tourney::detail {

struct contest_options {
  std::vector<std::string> arms{};
  budget limits{};
  int repetitions = 5;
  corpus_options corpus{};
  model_options models{};
  fs::path out{};
  sitting part{};
  analysis_options analysis{};
};

inline void parse_shard(std::string const& text, sitting& part) {
  char const* const end = text.data() + text.size();
  auto const first = std::from_chars(text.data(), end, part.shard);
  bool const has_slash = first.ec == std::errc() && first.ptr != end && *first.ptr == '/';
  auto const second = std::from_chars(has_slash ? first.ptr + 1 : end, end, part.shards);
  if (second.ec != std::errc() || second.ptr != end || part.shards == 0 ||
      part.shards > campaign::max_runs || part.shard > part.shards) {
    throw error(fmt::format("--shard takes I/N with I from 0 to N-1 or from 1 to N, not {}", text));
  }
}

/// The flags that decide which prompts a campaign has.
inline void add_entry_flags(CLI::App& command, contest_options& options) {
  command.add_option("--arms", options.arms, "The arms, in order; ARM:LABEL enters one again")
      ->delimiter(',')
      ->allow_extra_args(false);
  command.add_option("--repetitions", options.repetitions, "Runs of each arm on each workload")
      ->check(CLI::PositiveNumber)
      ->capture_default_str();
  add_corpus_flags(command, options.corpus);
}

inline void add_contest_flags(CLI::App& command, contest_options& options) {
  command.add_option("--out", options.out, "The campaign's folder; a rerun resumes")->required();
  add_entry_flags(command, options);
  command.add_option("--attempts", options.limits.attempts, "The budget of a run")
      ->check(CLI::Range(1, campaign::max_attempts))
      ->capture_default_str();
  command.add_option("--seconds", options.limits.seconds, "The time limit of a run")
      ->check(CLI::PositiveNumber);
  command.add_option_function<std::string>(
      "--shard", [&options](std::string const& text) { parse_shard(text, options.part); },
      "I/N: run every Nth block, to be joined by `tourney merge`");
  command.add_option("--threads", options.part.threads, "Of a replay (default: all cores)")
      ->check(CLI::Range(1, 1024));
  command.add_flag("--retry-failed", options.part.retry_failed, "Repeat the runs that failed");
  command.add_option("--reference", options.analysis.reference, "Another study to compare with")
      ->check(CLI::ExistingPath);
  add_model_flags(command, options.models);
}

/// Sets the chosen arms up in `plan`, whose venues are known, and has them say what they will need.
inline std::shared_ptr<model_desk> enter_arms(campaign& plan, std::vector<any_arm> const& known,
                                              contest_options const& options) {
  auto const chosen = select_arms(known, options.arms);
  plan.limits = options.limits;
  plan.repetitions = options.repetitions;
  if (auto const runs = plan.venues.size() * chosen.size() * plan.repetitions;
      runs > campaign::max_runs) {
    throw error(fmt::format("{} runs are more than the limit of {}", runs, campaign::max_runs));
  }
  auto const past = open_corpus(options.corpus);
  auto desk = std::make_shared<model_desk>(options.models);
  for (auto const& entry : chosen) {
    if (entry.attempts > plan.limits.attempts) {
      throw error(fmt::format("the arm {} needs {} attempts; raise --attempts, or leave it out",
                              entry.name, entry.attempts));
    }
    arm_setup setup{past, desk};
    try {
      plan.entrants.push_back({entry.name, entry.salt, entry.bind(setup)});
    } catch (error const& lack) {
      throw error(fmt::format("the arm {}: {}", entry.name, lack.what()));
    }
    for (auto const& [name, value] : setup.settings) {
      plan.controls[fmt::format("{} of {}", name, entry.name)] = value;
    }
    for (auto const& preflight : setup.preflight) {
      for (auto const& place : plan.venues) {
        for (int at = 1; at <= plan.repetitions; ++at) preflight(place.subject, at);
      }
    }
  }
  return desk;
}

/// A few failed runs are a finding. A workload or an arm without one good run is a failure.
inline void require_winners(study_results const& results) {
  for (auto const key : {&run_record::workload, &run_record::arm}) {
    std::map<std::string, bool> has_winner;
    for (auto const& record : results.runs) has_winner[record.*key] |= record.correct;
    for (auto const& record : results.runs) {
      if (has_winner[record.*key]) continue;
      throw error(
          fmt::format("no run of {} has a correct winner: {}", record.*key, record.message));
    }
  }
}

inline void print_analysis(fs::path const& folder, analysis_options const& options) {
  auto const results = load_campaign(folder);
  fmt::print("{}\nReport: {}\n", analyze(results, folder / "analysis", options),
             (folder / "analysis" / "report.html").string());
  require_winners(results);
}

/// Finds whatever is missing, then runs or resumes the campaign, and analyses it.
inline void hold_contest(campaign plan, std::vector<any_arm> const& known,
                         contest_options const& options) {
  auto const desk = enter_arms(plan, known, options);
  fs::path const live_replies = options.out / "replies.jsonl";
  // Before the folder exists, so that a mistake leaves no manifest to be refused by later.
  if (!fs::exists(live_replies)) desk->require_ready();
  plan.controls.merge(desk->controls());
  auto const lock = claim_campaign_folder(plan, options.out);
  desk->record_to(live_replies);
  desk->require_ready();
  if (auto const forecast = desk->forecast(); !forecast.empty())
    fmt::print(stderr, "{}\n", forecast);

  run_campaign(plan, options.out, options.part);
  if (options.part.shards == 1) return print_analysis(options.out, options.analysis);
  fmt::print("Shard {}/{} is done. Join the shards with `tourney merge`.\n", options.part.shard,
             options.part.shards);
}

}  // namespace tourney::detail
