#pragma once

#include <CLI/CLI.hpp>
#include <iostream>
#include <memory>

#include "tourney/analysis/analyze.hpp"
#include "tourney/study/definition.hpp"

namespace tourney::detail {

/// Into the campaign's own folder.
inline void print_analysis(study_definition const& study, fs::path const& folder,
                           fs::path const& reference = {}) {
  fs::path const out = folder / "analysis";
  auto const found =
      analyze_campaign(folder, out, {.reference = reference, .known = study.statistics});
  fmt::print("{}\nReport: {}\n", found.summary, (out / "report.html").string());
  if (!found.lack_of_winners.empty()) throw error(found.lack_of_winners);
}

inline void add_margin_flag(CLI::App& command, std::optional<double>& percent) {
  command.add_option("--margin", percent, "Test whether arms are alike within this many percent")
      ->type_name("PERCENT")
      ->check(CLI::Range(0.001, 100.0));
}

inline void add_contrasts_flag(CLI::App& command, std::vector<std::string>& contrasts) {
  command.add_option("--contrasts", contrasts, "Planned pairs of arms, corrected for these alone")
      ->type_name("A/B,C/D")
      ->delimiter(',')
      ->allow_extra_args(false);
}

inline void define_analyze(CLI::App& command, study_definition const& study) {
  struct arguments {
    fs::path path;
    fs::path out;
    analysis_options options;
  };
  auto const given = std::make_shared<arguments>();
  given->options.known = study.statistics;
  command.add_option("PATH", given->path, "A campaign folder or a per_run.csv")->required();
  command.add_option("--out", given->out, "The folder to write into")->type_name("DIR")->required();
  command.add_option("--arms", given->options.arms, "The arms to keep; the first is the baseline")
      ->type_name("A,B")
      ->delimiter(',')
      ->allow_extra_args(false);
  command.add_option("--reference", given->options.reference, "Another study to compare with")
      ->type_name("DIR");
  for_each_statistic([&](auto /*part*/, auto name, std::string const& word) {
    command.add_option("--" + word, given->options.asked.*name, "By name [the campaign's own]")
        ->type_name("NAME");
  });
  add_margin_flag(command, given->options.margin_percent);
  add_contrasts_flag(command, given->options.contrasts);
  command.footer("Example:\n  tourney analyze campaign --out tables --arms llm,contextual_rag_llm");
  command.callback([given] {
    std::cout << analyze_path(given->path, given->out, given->options)
              << "\nReport: " << (given->out / "report.html").string() << '\n';
  });
}

}  // namespace tourney::detail
