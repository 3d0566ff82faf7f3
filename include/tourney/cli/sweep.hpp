#pragma once

#include <CLI/CLI.hpp>
#include <memory>

#include "tourney/cli/live_flags.hpp"
#include "tourney/measure/sweep.hpp"
#include "tourney/search/causes.hpp"

namespace tourney::detail {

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

inline void define_sweep(CLI::App& command, study_definition const& study) {
  struct flags {
    live_options live;
    std::string out;
  };
  auto const given = std::make_shared<flags>();
  command.add_option("--out", given->out, "The folder of landscapes; a rerun resumes")->required();
  add_live_flags(command, given->live);
  command.footer("Example: sweep --workloads 'softmax-*' --out results/landscapes");
  command.callback([&study, given] {
    for_each_venue(live_venues(study, given->live), [&](venue const& place) {
      print_sweep(sweep(place.where, place.subject, given->out));
    });
  });
}

}  // namespace tourney::detail
