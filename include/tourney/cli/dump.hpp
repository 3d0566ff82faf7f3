#pragma once

#include <CLI/CLI.hpp>
#include <memory>

#include "tourney/cli/live_flags.hpp"
#include "tourney/measure/dump.hpp"

namespace tourney::detail {

inline void define_dump(CLI::App& command, study_definition const& study) {
  struct flags {
    live_options live;
    std::string config = "{}";
    std::string out;
  };
  auto const given = std::make_shared<flags>();
  command.add_option("workload", given->live.workloads, "A workload's id")->required();
  command.add_option("--config", given->config, "Knobs to change from the default, as JSON");
  command.add_option("--out", given->out, "The folder to write")->required();
  command.footer(R"(Example: dump softmax-64x1000 --config '{"threads": 128}' --out results/dump)");
  command.callback([&study, given] {
    auto const venues = live_venues(study, given->live);
    if (venues.size() != 1) throw error("dump takes the id of one workload");
    workload const& subject = venues[0].subject;
    dump_launch(venues[0].where, subject, config_with(subject.space, given->config),
                find_family(study, subject.family)->tolerance, given->out);
    fmt::print("{}\n", given->out);
  });
}

}  // namespace tourney::detail
