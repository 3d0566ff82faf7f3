#pragma once

#include <CLI/CLI.hpp>
#include <cmath>
#include <map>
#include <memory>

#include "tourney/cli/live.hpp"
#include "tourney/tune/header_text.hpp"
#include "tourney/records/tuning_store.hpp"

namespace tourney::detail {

struct export_options {
  live_options live;
  fs::path store = tune_options{}.store;
  fs::path out;
  std::string gpu;
  std::vector<std::string> includes;
  std::string scope = "tuned";
  std::size_t max_variants = 0;
};

inline fs::path shelf_to_export(export_options const& options) {
  if (!options.gpu.empty()) return shelf_of(options.store, options.gpu, options.live.objective);
  std::vector<std::string> gpus;
  if (fs::is_directory(options.store)) {
    for (auto const& entry : fs::directory_iterator(options.store)) {
      if (entry.is_directory()) gpus.push_back(entry.path().filename());
    }
  }
  if (gpus.size() > 1) {
    throw error(fmt::format("{} holds several GPUs' results; choose with --gpu: {}",
                            options.store.string(), fmt::join(gpus, ", ")));
  }
  return options.store / (gpus.empty() ? "" : gpus[0]) / file_name_for(options.live.objective);
}

/// The stored winners of the study's families, by family. One of a kernel that has changed since
/// is refused.
inline std::map<std::string, std::vector<assignment>> stored_winners(
    study_definition const& study, export_options const& options) {
  std::map<std::string, std::vector<assignment>> winners;
  auto const& patterns = options.live.workloads;
  for (auto const& entry : read_shelf(shelf_to_export(options))) {
    auto const selects = [&](auto& pattern) {
      return !matching_ids({entry.subject.id}, pattern).empty();
    };
    auto const* const kind = find_family(study, entry.subject.family);
    if (kind == nullptr ||
        (!patterns.empty() && std::none_of(patterns.begin(), patterns.end(), selects))) {
      continue;
    }
    workload subject = kind->describe(entry.subject.id);
    subject.gpu = entry.subject.gpu;
    controls now = controls_of(subject);
    now.insert(entry.controls.begin(), entry.controls.end());
    require_same_controls(entry.controls, now, "The winner of " + subject.id, "Tune it again.");
    auto const found = find_config(subject.space, entry.leaders[0]);
    if (auto const* const reason = std::get_if<std::string>(&found)) {
      throw error(fmt::format("the stored winner of {} is damaged: {}", subject.id, *reason));
    }
    winners[kind->name].push_back({std::move(subject), std::get<config>(found)});
  }
  if (winners.empty()) {
    throw error(fmt::format("{} holds nothing to export for {}; run `tune` first",
                            options.store.string(), options.live.objective));
  }
  return winners;
}

inline void thin_out(study_definition const& study, export_options const& options,
                     std::vector<assignment>& shapes) {
  live_options live = options.live;
  live.workloads = {shapes[0].subject.id};
  auto const bench = connect(study, live);
  if (bench.workloads[0].gpu != shapes[0].subject.gpu) {
    throw error(fmt::format("--max-variants measures, so it needs the {}, not the {}",
                            shapes[0].subject.gpu, bench.workloads[0].gpu));
  }
  keep_at_most(options.max_variants, shapes, *bench.measurer);
  double log_loss = 0;
  for (auto const& shape : shapes) {
    log_loss += std::log(shape.loss) / double(shapes.size());
    if (shape.loss > 1)
      fmt::print("  {} loses {:.1f}%\n", shape.subject.id, 100 * (shape.loss - 1));
  }
  fmt::print("  The loss is {:.1f}% in geometric mean.\n", 100 * std::expm1(log_loss));
}

inline void export_header(study_definition const& study, export_options const& options) {
  auto includes = options.includes;
  std::string tables;
  for (auto& [name, shapes] : stored_winners(study, options)) {
    any_family const& kind = *find_family(study, name);
    std::size_t const winners = variants_in(shapes).size();
    fmt::print("{}: {} shapes, won by {} variants\n", name, shapes.size(), winners);
    if (options.max_variants > 0 && winners > options.max_variants)
      thin_out(study, options, shapes);
    tables += cpp_table(kind, shapes, options.live.objective);
    if (options.includes.empty()) includes.push_back(fs::path(kind.about.header).filename());
  }
  publish(options.out, cpp_header(includes, options.scope, tables));
  fmt::print("Wrote {}\n", options.out.string());
}

inline void add_export_command(CLI::App& app, study_definition const& study) {
  auto const given = std::make_shared<export_options>();
  given->live.preload = false;
  auto* const command =
      app.add_subcommand("export", "Write the tuned configs as a dispatch header");
  command->add_option("--out", given->out, "The header to write")->default_val("tuned.cuh");
  command->add_option("--store", given->store, "Where `tune` kept its results")
      ->capture_default_str();
  command->add_option("--gpu", given->gpu, "Whose results, if the store has several GPUs'");
  command->add_option("--include", given->includes,
                      "How to include the families (default: their headers' file names)");
  command->add_option("--namespace", given->scope, "Of the dispatchers")->capture_default_str();
  command
      ->add_option("--max-variants", given->max_variants,
                   "Keep this many kernels of each family, measured to lose the least")
      ->check(CLI::PositiveNumber);
  add_objective_flag(*command, given->live);
  add_live_flags(*command, given->live);
  command->footer("Example: export --out src/tuned.cuh --max-variants 2");
  command->callback([&study, given] { export_header(study, *given); });
}

}  // namespace tourney::detail
