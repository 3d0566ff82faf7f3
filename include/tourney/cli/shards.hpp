#pragma once

#include <CLI/CLI.hpp>
#include <memory>

#include "tourney/cli/analyze.hpp"
#include "tourney/records/shards.hpp"

namespace tourney::detail {

inline std::string status_text(campaign_status const& status) {
  std::string words = fmt::format("{} of {} runs are finished, and {} of those failed.",
                                  status.finished_runs, status.planned_runs, status.failed_runs);
  if (status.unfinished_shards.empty()) return words;
  return fmt::format("{} Missing or unfinished shards: {}.", words,
                     fmt::join(status.unfinished_shards, ", "));
}

inline void define_status(CLI::App& command, study_definition const& /*study*/) {
  auto const folders = std::make_shared<std::vector<fs::path>>();
  command.add_option("folders", *folders, "A campaign's folder, or those of its shards")
      ->required();
  command.footer("Example: tourney status results/shard-*");
  command.callback([folders] { fmt::print("{}\n", status_text(status_of(*folders))); });
}

inline void define_merge(CLI::App& command, study_definition const& study) {
  struct flags {
    std::vector<fs::path> folders;
    fs::path out;
  };
  auto const given = std::make_shared<flags>();
  command.add_option("folders", given->folders, "The shards' folders")->required();
  command.add_option("--out", given->out, "The folder of the whole campaign")->required();
  command.footer("Example: tourney merge results/shard-* --out results/all");
  command.callback([&study, given] {
    auto const status = merge_campaigns(given->folders, given->out);
    if (status.finished_runs < status.planned_runs) {
      throw error(status_text(status) +
                  "\nRun the rest and merge again, or analyse what there is "
                  "with `tourney analyze`.");
    }
    print_analysis(study, given->out);
  });
}

}  // namespace tourney::detail
