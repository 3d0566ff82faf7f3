#pragma once

#include <CLI/CLI.hpp>
#include <cmath>
#include <map>
#include <memory>

#include "tourney/cli/live_flags.hpp"
#include "tourney/support/averages.hpp"
#include "tourney/tune/export.hpp"

namespace tourney::detail {

inline void print_exported(exported_family const& kind) {
  fmt::print("{}: {} shapes, won by {} variants\n", kind.name, kind.shapes, kind.winners);
  if (!kind.has_default)
    fmt::print("  The default config failed its check, so nothing falls back on it.\n");
  std::vector<double> losses;
  for (auto const& [id, loss] : kind.losses) {
    losses.push_back(loss);
    if (loss > 1) fmt::print("  {} loses {:.1f}%\n", id, 100 * (loss - 1));
  }
  if (auto const mean = stats::geometric_mean(losses)) {
    fmt::print("  The loss is {:.1f}% in geometric mean.\n", 100 * (*mean - 1));
  }
}

inline void define_export(CLI::App& command, study_definition const& study) {
  auto const given = std::make_shared<export_options>();
  command.add_option("--out", given->out, "The header to write")->default_val("tuned.cuh");
  command.add_option("--store", given->store, "Where `tune` kept its results")
      ->capture_default_str();
  command.add_option("--gpu", given->gpu, "Whose results, if the store has several GPUs'");
  command.add_option("--include", given->includes,
                     "How to include the families (default: their headers' file names)");
  command.add_option("--namespace", given->scope, "Of the dispatchers")->capture_default_str();
  command
      .add_option("--max-variants", given->max_variants,
                  "Keep this many kernels of each family, measured to lose the least")
      ->check(CLI::PositiveNumber);
  add_objective_flag(command, given->live);
  add_live_flags(command, given->live);
  command.footer("Example: export --out src/tuned.cuh --max-variants 2");
  command.callback([&study, given] {
    for (auto const& kind : export_header(study, *given)) print_exported(kind);
    fmt::print("Wrote {}\n", given->out.string());
  });
}

}  // namespace tourney::detail
