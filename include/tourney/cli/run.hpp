#pragma once

#include <CLI/CLI.hpp>
#include <memory>

#include "tourney/study/replay.hpp"
#include "tourney/cli/contest.hpp"
#include "tourney/cli/live.hpp"

namespace tourney::detail {

inline campaign live_campaign(live_bench const& bench) {
  campaign plan;
  plan.time = timekeeping::live;
  plan.controls = {{"timing policy", bench.timing}, {"toolkit", bench.toolkit}};
  for (auto const& subject : bench.workloads) plan.venues.push_back({subject, bench.measurer});
  return plan;
}

/// The landscapes describe their own kernels, so they stay usable when the study's change.
inline campaign replayed_campaign(study_definition const& study,
                                  std::vector<std::string> const& patterns,
                                  fs::path const& folder) {
  if (!fs::is_directory(folder))
    throw error("--replay takes a folder, and " + folder.string() + " is none");
  auto const available = landscape_files(folder);
  std::vector<fs::path> files;
  for (auto const& subject : select_workloads(study, patterns)) {
    auto const file = std::find_if(available.begin(), available.end(), [&](fs::path const& path) {
      return path.filename().string().starts_with(file_name_for(subject.id) + '.');
    });
    if (file == available.end()) {
      throw error(
          fmt::format("{} has no landscape of {}; record it with `sweep`, or leave it out "
                      "with --workloads",
                      folder.string(), subject.id));
    }
    files.push_back(*file);
  }
  return replay_of(files);
}

struct run_flags {
  explicit run_flags(study_definition const& study)
      : contest{.limits = study.limits, .repetitions = study.repetitions} {}
  contest_options contest;
  live_options live;
  fs::path replay;
};

inline void add_run_command(CLI::App& app, study_definition const& study) {
  auto const given = std::make_shared<run_flags>(study);
  auto* const command = app.add_subcommand("run", "Run or resume the campaign, then analyse it");
  add_live_flags(*command, given->live);
  command->add_option("--replay", given->replay, "Use this folder's landscapes in place of a GPU");
  add_contest_flags(*command, given->contest);
  command->footer("Example: run --workloads 'softmax-*' --arms random,lfbo --out results/first");
  command->callback([&study, given] {
    select_arms(study.arms, given->contest.arms);  // A typo should not wait for the GPU.
    hold_contest(given->replay.empty()
                     ? live_campaign(connect(study, given->live))
                     : replayed_campaign(study, given->live.workloads, given->replay),
                 study.arms, given->contest);
  });
}

inline void add_prompts_command(CLI::App& app, study_definition const& study) {
  auto const given = std::make_shared<run_flags>(study);
  auto const model = std::make_shared<std::string>("NVIDIA H100 80GB HBM3");
  auto* const command = app.add_subcommand("prompts", "Write the campaign's first-round prompts");
  command->add_option("--out", given->contest.out, "The JSON Lines file to write")->required();
  add_workload_flag(*command, given->live.workloads);
  auto* const gpu = command->add_option("--gpu", *model, "The GPU's model, as nvidia-smi names it")
                        ->capture_default_str();
  command->add_option("--replay", given->replay, "For a replay of this folder's landscapes")
      ->excludes(gpu);
  add_entry_flags(*command, given->contest);
  command->footer("Example: prompts --arms llm --repetitions 2 --out prompts.jsonl");
  command->callback([&study, given, model] {
    campaign plan;
    if (given->replay.empty()) {
      for (auto& subject : select_workloads(study, given->live.workloads)) {
        subject.gpu = study.make_evaluator ? study.evaluator_name : *model;
        plan.venues.push_back({std::move(subject), nullptr});
      }
    } else {
      plan = replayed_campaign(study, given->live.workloads, given->replay);
    }
    auto const count =
        enter_arms(plan, study.arms, given->contest)->write_prompts(given->contest.out);
    fmt::print("{} prompts in {}\n", count, given->contest.out.string());
  });
}

}  // namespace tourney::detail
