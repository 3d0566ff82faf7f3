#pragma once

#include <CLI/CLI.hpp>
#include <algorithm>
#include <charconv>
#include <memory>
#include <string>
#include <vector>

#include "tourney/cli/analyze.hpp"
#include "tourney/cli/corpus_flags.hpp"
#include "tourney/cli/live_flags.hpp"
#include "tourney/cli/model_flags.hpp"
#include "tourney/study/contest.hpp"

// The flags that `run`, `replay` and `prompts` have in common.

namespace tourney::detail {

struct contest_flags {
  explicit contest_flags(study_definition const& study)
      : contest{.limits = study.limits,
                .repetitions = study.repetitions,
                .resources = {{.own_embedder = study.embedder}}} {}

  contest_options contest;
  fs::path reference;
  live_options live;
  fs::path replay;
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
  command
      .add_option("--arms", options.arms,
                  "The arms, in order; ARM:LABEL enters one again, ARM@LABEL does so on the same "
                  "seeds, and [LABEL=]exec:COMMAND another program. ARM may end in +no_corpus, "
                  "+neighbours=N or +placebo")
      ->delimiter(',')
      ->allow_extra_args(false);
  command.add_option("--repetitions", options.repetitions, "Runs of each arm on each workload")
      ->check(CLI::PositiveNumber)
      ->capture_default_str();
  add_corpus_flags(command, options.resources.corpus);
  add_prior_flag(command, options.resources.priors);
}

inline void add_contest_flags(CLI::App& command, contest_flags& given) {
  contest_options& options = given.contest;
  command.add_option("--out", options.out, "The campaign's folder; a rerun resumes")->required();
  add_entry_flags(command, options);
  command.add_option("--attempts", options.limits.attempts, "A run ends after this many attempts")
      ->check(CLI::Range(1, campaign::max_attempts))
      ->capture_default_str();
  command
      .add_option("--seconds", options.limits.seconds,
                  "Or after this many seconds, if that is sooner")
      ->check(CLI::PositiveNumber);
  command
      .add_option("--seed", options.first_seed,
                  "Of the first repetition; the next takes the next number")
      ->check(CLI::Range(0LL, 1'000'000'000'000LL))
      ->capture_default_str();
  command.add_option_function<std::string>(
      "--shard", [&options](std::string const& text) { parse_shard(text, options.part); },
      "I/N: run every Nth block, to be joined by `tourney merge`");
  command.add_option("--threads", options.part.threads, "Of a replay (default: all cores)")
      ->check(CLI::Range(1, 1024));
  command.add_flag("--retry-failed", options.part.retry_failed, "Repeat the runs that failed");
  command.add_flag(
      "--extend", options.part.extend,
      "Add arms, workloads or repetitions to the campaign in --out; name the old ones too");
  command.add_option("--reference", given.reference, "Another study to compare with")
      ->check(CLI::ExistingPath);
  add_margin_flag(command, options.margin_percent);
  add_contrasts_flag(command, options.contrasts);
  add_model_flags(command, options.resources.models);
}

}  // namespace tourney::detail
