#pragma once

#include <CLI/CLI.hpp>
#include <iostream>
#include <memory>

#include "tourney/analysis/analyze.hpp"

namespace tourney::detail {

inline void add_analyze_command(CLI::App& app) {
  struct arguments {
    fs::path path;
    fs::path out;
    analysis_options options;
  };
  auto const given = std::make_shared<arguments>();
  auto* command = app.add_subcommand("analyze", "Write a study's tables and report.html");
  command->add_option("PATH", given->path, "A campaign folder or a per_run.csv")->required();
  command->add_option("--out", given->out, "The folder to write into")
      ->type_name("DIR")
      ->required();
  command->add_option("--arms", given->options.arms, "The arms to keep; the first is the baseline")
      ->type_name("A,B")
      ->delimiter(',')
      ->allow_extra_args(false);
  command->add_option("--reference", given->options.reference, "Another study to compare with")
      ->type_name("DIR");
  command->footer(
      "Example:\n  tourney analyze campaign --out tables --arms llm,contextual_rag_llm");
  command->callback([given] {
    std::cout << analyze_path(given->path, given->out, given->options)
              << "\nReport: " << (given->out / "report.html").string() << '\n';
  });
}

}  // namespace tourney::detail
