#pragma once

#include <CLI/CLI.hpp>
#include <limits>
#include <memory>

#include "tourney/study/replay.hpp"
#include "tourney/cli/contest.hpp"

namespace tourney::detail {

inline void add_replay_command(CLI::App& app, std::vector<any_arm> const& known) {
  struct flags {
    // Other tuners' files count minutes of compiling, which should not cut a run short unasked.
    contest_options contest{.limits = {.seconds = std::numeric_limits<int>::max()}};
    std::vector<fs::path> paths;
  };
  auto const given = std::make_shared<flags>();
  auto* const command = app.add_subcommand("replay", "Run a campaign on recorded landscapes");
  command
      ->add_option("files", given->paths, "Landscapes, ours or other tuners', or folders of them")
      ->required();
  add_contest_flags(*command, given->contest);
  command->get_option("--arms")->required();
  command->footer(
      "Example: tourney replay gemm.cache.json.gz --arms random,auto --attempts 26 --out "
      "results/a");
  command->callback([&known, given] {
    select_arms(known, given->contest.arms);  // A typo should not wait for the files.
    std::vector<fs::path> files;
    for (auto const& path : given->paths) {
      for (auto& file : landscape_files(path)) files.push_back(std::move(file));
    }
    hold_contest(replay_of(files), known, given->contest);
  });
}

}  // namespace tourney::detail
