#pragma once

#include <CLI/CLI.hpp>

#include <algorithm>
#include <memory>

#include "tourney/analysis/planned.hpp"
#include "tourney/cli/analyze.hpp"
#include "tourney/cli/contest_flags.hpp"
#include "tourney/study/arm_selection.hpp"
#include "tourney/study/replay.hpp"

namespace tourney::detail {

inline void require_costs(std::vector<venue> const& venues) {
  for (auto const& place : venues) {
    if (place.has_costs) continue;
    throw error(
        fmt::format("--seconds cannot end a run on {}, whose landscape records no costs; "
                    "leave that file out, or give only --attempts",
                    place.subject.id));
  }
}

/// Calls `make_venues` once the arms are known to exist: a typo should not wait for a GPU or files.
template <class MakeVenues>
void run_and_print(study_definition const& study, contest_flags const& given,
                   MakeVenues const& make_venues) {
  contest_options options = given.contest;
  std::vector<std::string> arms;
  for (auto const& entry : arms_of(study, options.arms)) arms.push_back(entry.name);
  options.contrasts = analysis::spelled_pairs(options.contrasts, arms);
  if (!given.reference.empty()) require_comparable(given.reference, arms, options.out / "analysis");
  auto venues = make_venues();
  // A campaign that was begun with such a budget may still be finished.
  if (options.limits.seconds != study.limits.seconds && !fs::exists(options.out / "runs")) {
    require_costs(venues);
  }
  hold_contest(study, std::move(venues), options);
  if (options.part.shards == 1) return print_analysis(study, options.out, given.reference);
  fmt::print("Shard {}/{} is done. Join the shards with `tourney merge`.\n", options.part.shard,
             options.part.shards);
}

inline void define_run(CLI::App& command, study_definition const& study) {
  auto const given = std::make_shared<contest_flags>(study);
  add_live_flags(command, given->live);
  add_in_flight_flag(command, given->live.in_flight);
  command.add_option("--replay", given->replay, "Use this folder's landscapes in place of a GPU");
  add_contest_flags(command, *given);
  command.footer("Example: run --workloads 'softmax-*' --arms random,lfbo --out results/first");
  command.callback([&study, given] {
    given->live.attempts = given->contest.limits.attempts;
    run_and_print(study, *given, [&] {
      return given->replay.empty() ? live_venues(study, given->live)
                                   : replayed_venues(study, given->live.workloads, given->replay,
                                                     std::max(1, given->live.in_flight));
    });
  });
}

inline void define_replay(CLI::App& command, study_definition const& study) {
  auto const given = std::make_shared<contest_flags>(study);
  auto const paths = std::make_shared<std::vector<fs::path>>();
  command.add_option("files", *paths, "Landscapes, ours or other tuners', or folders of them")
      ->required();
  add_in_flight_flag(command, given->live.in_flight);
  add_contest_flags(command, *given);
  command.get_option("--arms")->required(study.families.empty());
  command.footer(
      "Example: tourney replay gemm.cache.json.gz --arms random,auto --attempts 26 --out "
      "results/a");
  command.callback([&study, given, paths] {
    run_and_print(study, *given,
                  [&] { return replayed_venues(*paths, std::max(1, given->live.in_flight)); });
  });
}

inline void define_prompts(CLI::App& command, study_definition const& study) {
  auto const given = std::make_shared<contest_flags>(study);
  auto const model = std::make_shared<std::string>("NVIDIA H100 80GB HBM3");
  command.add_option("--out", given->contest.out, "The JSON Lines file to write")->required();
  add_workload_flag(command, given->live.workloads);
  auto* const replay =
      command.add_option("--replay", given->replay, "For a replay of this folder's landscapes");
  if (study.families.empty()) {
    replay->required();
  } else {
    command.add_option("--gpu", *model, "The GPU's model, as nvidia-smi names it")
        ->capture_default_str()
        ->excludes(replay);
  }
  add_entry_flags(command, given->contest);
  command.get_option("--arms")->required(study.families.empty());
  command.footer("Example: prompts --arms llm --repetitions 2 --out prompts.jsonl");
  command.callback([&study, given, model] {
    auto const& patterns = given->live.workloads;
    auto const venues = given->replay.empty() ? planned_venues(study, patterns, *model)
                                              : replayed_venues(study, patterns, given->replay);
    fmt::print("{} prompts in {}\n", write_prompts(study, venues, given->contest),
               given->contest.out.string());
  });
}

}  // namespace tourney::detail
