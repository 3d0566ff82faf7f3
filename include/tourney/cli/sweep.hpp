#pragma once

#include <CLI/CLI.hpp>
#include <memory>

#include "tourney/measure/sweep.hpp"
#include "tourney/cli/live.hpp"
#include "tourney/search/causes.hpp"

namespace tourney::detail {

inline landscape sweep_workload(live_bench const& bench, workload const& subject,
                                fs::path const& folder) {
  return sweep({subject, {}, true, bench.timing, bench.toolkit}, *bench.measurer, folder);
}

inline void print_sweep(landscape const& swept) {
  auto const& space = swept.workload.space;
  config const best = *swept.optimum();
  measurement const& usual = swept.results[*space.default_config()];
  fmt::print("{}: best {:.2f} us of {} configs, default {}\n  {}\n", swept.workload.id,
             swept.results[best].us, space.size(),
             usual.ok() ? fmt::format("{:.2f} us", usual.us) : "failed", space.describe(best));
  failure_tally failures;
  for (auto const& result : swept.results) failures.add(result);
  if (!failures.text().empty()) fmt::print("  failed: {}\n", failures.text());
}

inline void add_sweep_command(CLI::App& app, study_definition const& study) {
  struct flags {
    live_options live;
    std::string out;
  };
  auto const given = std::make_shared<flags>();
  auto* const command = app.add_subcommand("sweep", "Measure every config, and record landscapes");
  command->add_option("--out", given->out, "The folder of landscapes; a rerun resumes")->required();
  add_live_flags(*command, given->live);
  command->footer("Example: sweep --workloads 'softmax-*' --out results/landscapes");
  command->callback([&study, given] {
    auto const bench = connect(study, given->live);
    for_each_workload(bench.workloads, [&](workload const& subject) {
      print_sweep(sweep_workload(bench, subject, given->out));
    });
  });
}

}  // namespace tourney::detail
