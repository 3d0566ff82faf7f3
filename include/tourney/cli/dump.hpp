#pragma once

#include <CLI/CLI.hpp>
#include <memory>

#include "tourney/cli/live.hpp"
#include "tourney/search/space_json.hpp"

namespace tourney::detail {

/// The default config, with the knobs that a JSON object names changed.
inline config config_from_flag(search_space const& space, std::string const& text) {
  json const changes = parse_json(text, "--config");
  if (!changes.is_object())
    throw error(R"(--config takes a JSON object, as in '{"threads": 256}')");
  json wanted = config_json(space, *space.default_config());
  wanted.update(changes);
  auto const found = find_config(space, wanted);
  if (auto const* const reason = std::get_if<std::string>(&found)) {
    throw error(fmt::format("--config: {}; `list` shows the knobs", *reason));
  }
  return std::get<config>(found);
}

inline void dump_workload(study_definition const& study, live_options const& options,
                          std::string const& config_text, fs::path const& folder) {
  auto const bench = connect(study, options);
  if (bench.workloads.size() != 1) throw error("dump takes the id of one workload");
  workload const& subject = bench.workloads.front();
  config const id = config_from_flag(subject.space, config_text);
  bench.worker().dump(subject, id, folder);

  tolerance const bounds = find_family(study, subject.family)->tolerance;
  json about = file_format{"tourney dump", 1}.header();
  about.update({{"workload", subject.id},
                {"family", subject.family},
                {"shape", description_json(subject).at("shape")},
                {"config", config_json(subject.space, id)},
                {"tolerance", {{"relative_l2", bounds.relative_l2}, {"worst", bounds.worst}}}});
  publish(folder / "dump.json", to_text(about, 2) + '\n');
  fmt::print("{}\n", folder.string());
}

inline void add_dump_command(CLI::App& app, study_definition const& study) {
  struct flags {
    live_options live;
    std::string config = "{}";
    std::string out;
  };
  auto const given = std::make_shared<flags>();
  auto* const command = app.add_subcommand("dump", "Save inputs and outputs as .npy files");
  command->add_option("workload", given->live.workloads, "A workload's id")->required();
  command->add_option("--config", given->config, "Knobs to change from the default, as JSON");
  command->add_option("--out", given->out, "The folder to write")->required();
  command->footer(
      R"(Example: dump softmax-64x1000 --config '{"threads": 128}' --out results/dump)");
  command->callback(
      [&study, given] { dump_workload(study, given->live, given->config, given->out); });
}

}  // namespace tourney::detail
