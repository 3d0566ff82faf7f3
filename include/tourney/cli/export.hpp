#pragma once

#include <CLI/CLI.hpp>
#include <cmath>
#include <map>
#include <memory>

#include "tourney/cli/live_flags.hpp"
#include "tourney/support/averages.hpp"
#include "tourney/tune/export.hpp"

namespace tourney::detail {

inline void print_range(exported_range const& range) {
  fmt::print("  Its range: {} shapes measured, {} configs of {} variants\n", range.shapes,
             range.configs, range.variants);
  auto const print_loss = [](char const* whose, loss_summary loss) {
    fmt::print("  {} loses {:.1f}% in geometric mean, and {:.1f}% at worst.\n", whose,
               100 * (loss.mean - 1), 100 * (loss.worst - 1));
  };
  if (range.held_out) {
    print_loss("On shapes held out from the fit, the dispatch", *range.held_out);
  } else {
    fmt::print("  Those are too few shapes to learn from, or to hold any out.\n");
  }
  if (range.of_default) print_loss("The default", *range.of_default);
  if (range.unserved > 0) fmt::print("  None of them runs {} of the shapes.\n", range.unserved);
}

inline void print_exported(exported_family const& kind, bool with_gpu) {
  fmt::print("{}{}:", kind.name, with_gpu ? " on the " + kind.gpu : "");
  if (kind.shapes > 0) fmt::print(" {} shapes, won by {} variants", kind.shapes, kind.winners);
  fmt::print("\n");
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
  if (kind.range) {
    print_range(*kind.range);
  } else {
    fmt::print(
        "  The loss on other shapes is unknown; `tune --range` learns a dispatch for them.\n");
  }
}

inline void define_export(CLI::App& command, study_definition const& study) {
  auto const given = std::make_shared<export_options>();
  command.add_option("--out", given->out,
                     "The header to write (default: tuned.cuh, unless --python stands alone)");
  command.add_flag("--c", given->c_interface,
                   "Also write a C interface beside it: a .h and a .cu file");
  command.add_option("--python", given->python,
                     "Write a package of PyTorch operators to this folder, which names it");
  command.add_option("--store", given->store, "Where `tune` kept its results")
      ->capture_default_str();
  command.add_option("--gpu", given->gpus,
                     "Whose results; repeat it for a table each. The first serves any other GPU");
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
    if (given->out.empty() && (given->c_interface || given->python.empty()))
      given->out = "tuned.cuh";
    auto const report = export_tunings(study, *given);
    for (auto const& kind : report.families) print_exported(kind, given->gpus.size() > 1);
    for (auto const& path : report.written) fmt::print("Wrote {}\n", path.string());
    if (given->python.empty()) return;
    // A bare name would send pip to its index.
    fmt::print("Wrote a package. After `pip install {}`:\n", ("." / given->python).string());
    for (auto const& usage : report.operators) fmt::print("  {}\n", usage);
  });
}

}  // namespace tourney::detail
