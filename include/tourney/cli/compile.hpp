#pragma once

#include <CLI/CLI.hpp>
#include <memory>
#include <set>

#include "tourney/cli/live_flags.hpp"
#include "tourney/compile/fill_cache.hpp"
#include "tourney/compile/machine.hpp"
#include "tourney/study/compilers.hpp"

namespace tourney::detail {

inline void print_filled(workload const& subject, filled_cache const& done) {
  constexpr std::size_t most_shown = 10;
  fmt::print("{}: {} variants compiled, {} were cached, {} failed\n", subject.id, done.compiled,
             done.cached, done.failures.size());
  for (auto const& [id, cause] :
       std::span(done.failures).first(std::min(most_shown, done.failures.size()))) {
    fmt::print("  {}\n    {}\n", subject.space.describe(id), cause);
  }
  if (done.compiled + done.cached == 0) throw error("no variant compiles");
}

inline void define_compile(CLI::App& command, study_definition const& study) {
  struct flags {
    std::vector<std::string> workloads;
    std::size_t variants = 0;
    std::string architecture;
    compile_options limits;
  };
  auto const given = std::make_shared<flags>();
  command.add_option("workloads", given->workloads,
                     "Ids of any shape, family names or globs (default: the study's)");
  command
      .add_option("--variants", given->variants,
                  "Of each: the default and a fixed sample (default: all)")
      ->check(CLI::Range(std::size_t{1}, search_space::max_configs));
  command.add_option("--arch", given->architecture,
                     "The GPU's, as in sm_90 (default: the study's)");
  add_compile_flags(command, given->limits);
  command.footer("Example: compile softmax-4096x1024 --variants 100");
  command.callback([&study, given] {
    if (!study.on_demand) {
      throw error(
          "this study's variants are compiled into it; with tourney::on_demand they go to the "
          "cache");
    }
    auto const venues = planned_venues(study, given->workloads, "");
    std::set<std::string> families;
    for (auto const& place : venues) {
      families.insert(place.subject.family);
      if (given->variants > 0 || place.subject.space.listed()) continue;
      throw error(place.subject.id +
                  " has too many configs to list its variants; give --variants for a sample");
    }
    if (given->limits.compilers == 0) given->limits.compilers = usual_compilers(false);
    auto const& name = given->architecture;
    auto const pool =
        compiled_on_demand(study, families, name.empty() ? 0 : std::stoi(architecture_named(name)))
            .start(given->limits);
    for_each_venue(venues, [&](venue const& place) {
      if (study.compile_reference.contains(place.subject.id))
        study.compile_reference.at(place.subject.id)(place.subject, *pool);
      print_filled(place.subject,
                   fill_cache(*pool, place.subject,
                              given->variants > 0 ? given->variants : search_space::max_configs));
    });
  });
}

}  // namespace tourney::detail
