#pragma once

#include <CLI/CLI.hpp>
#include <memory>

#include "tourney/cli/corpus_flags.hpp"
#include "tourney/cli/live_flags.hpp"
#include "tourney/cli/model_flags.hpp"
#include "tourney/tune/for_other_tools.hpp"
#include "tourney/tune/range.hpp"
#include "tourney/tune/shape_list.hpp"
#include "tourney/tune/tune.hpp"

namespace tourney::detail {

inline void print_tuned(tuned const& result, std::string const& unit) {
  std::string const gain =
      result.default_value
          ? fmt::format("{:.2f}x better than the default's {:.2f}",
                        *result.default_value / result.value, *result.default_value)
          : "and the default fails";
  fmt::print("{}: {:.2f} {}, {} ({} attempts{})\n  {}\n", result.workload, result.value, unit, gain,
             result.attempts, result.stored ? ", stored" : "", result.config);
  if (!result.failures.empty()) fmt::print("  failed: {}\n", result.failures);
}

inline void print_for_other_tools(tuned const& result, workload const& subject,
                                  fs::path const& store) {
  fmt::print("  {}\n",
             macro_flags(subject.space, stored_config(subject.space, result.config, "the winner")));
  if (result.objective == time_objective)
    fmt::print("  results as T4: {}\n", write_t4(store, subject).string());
}

inline void define_tune(CLI::App& command, study_definition const& study) {
  struct flags {
    live_options live;
    tune_options tuning;
    resource_options resources;
    fs::path shapes;
    range_request range;
  };
  auto const given = std::make_shared<flags>();
  given->resources.corpus.own_embedder = study.embedder;
  auto* const workloads =
      command.add_option("workloads", given->live.workloads,
                         "Ids of any shape, family names or globs (default: the study's)");
  auto* const shapes =
      command.add_option("--shapes", given->shapes, "A CSV file with a column for each dimension");
  auto* const bounds = command
                           .add_option("--range", given->range.bounds,
                                       "Bounds to cover, as in rows=64:8192,cols=1024")
                           ->excludes(workloads, shapes);
  command
      .add_option("--trace", given->range.trace,
                  "Shapes to cover: as --shapes, with a column `count`")
      ->excludes(workloads, shapes, bounds);
  command.add_option("--family", given->range.family, "Whose shapes those are");
  command.add_option("--max-variants", given->range.max_variants, "That cover a range or a trace")
      ->check(CLI::Range(1, 16))
      ->capture_default_str();
  command.add_option("--attempts", given->tuning.limits.attempts, "For each shape")
      ->check(CLI::Range(1, 100'000))
      ->capture_default_str();
  command
      .add_option("--seconds", given->tuning.limits.seconds,
                  "For each shape, or for all of a range or a trace (there 60 by default)")
      ->check(CLI::PositiveNumber);
  command.add_option("--arm", given->tuning.arm, "Any shipped arm, or one of the study's")
      ->capture_default_str();
  command.add_option("--store", given->tuning.store, "Where results are kept")
      ->capture_default_str();
  command.add_flag("--again", given->tuning.again, "Search even if the answer is known");
  add_objective_flag(command, given->live);
  add_limit_flag(command, given->live);
  add_sanitize_flag(command, given->live);
  add_compile_flags(command, given->live.compiling);
  add_in_flight_flag(command, given->live.in_flight);
  add_corpus_flags(command, given->resources.corpus);
  add_prior_flag(command, given->resources.priors);
  add_model_flags(command, given->resources.models);
  command.footer("Example: tune softmax-4096x1000 softmax-512x50257 --attempts 26");
  command.callback([&command, &study, given] {
    // By name, since the command loses some of its flags where it takes T1 files.
    auto const has = [&](char const* name) {
      auto const* const flag = command.get_option_no_throw(name);
      return flag != nullptr && !flag->empty();
    };
    if (has("--range") || has("--trace")) {
      if (has("--seconds")) given->range.seconds = given->tuning.limits.seconds;
      if (has("--attempts")) given->range.attempts = given->tuning.limits.attempts;
      auto const done =
          tune_range(study, given->live, given->tuning, given->resources, given->range);
      fmt::print("{}: {} shapes searched and {} measured; {} configs of {} variants cover them{}\n",
                 done.family, done.searched, done.measured, done.configs, done.variants,
                 done.stored ? " (stored)" : "");
      return;
    }
    if (has("--max-variants"))
      throw error("--max-variants needs --range or --trace; `export` has its own");
    if (has("--family") && !has("--shapes"))
      throw error("--family needs --shapes, --range or --trace");
    if (has("--seconds") && !has("--attempts")) given->tuning.limits.attempts = 100'000;
    if (!given->shapes.empty()) {
      for (auto& id : read_shape_list(given->shapes, family_of_list(study, given->range.family))) {
        given->live.workloads.push_back(std::move(id));
      }
    }
    auto const session = start_tuning(study, given->live, given->tuning, given->resources);
    for_each_venue(session.venues, [&](venue const& place) {
      tuned const result = session.tune(place);
      print_tuned(result, study.units.at(given->live.objective));
      if (find_family(study, place.subject.family)->source)
        print_for_other_tools(result, place.subject, given->tuning.store);
    });
  });
}

}  // namespace tourney::detail
