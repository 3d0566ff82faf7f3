#pragma once

#include <CLI/CLI.hpp>
#include <algorithm>
#include <memory>
#include <numeric>

#include "tourney/cli/live.hpp"
#include "tourney/support/random.hpp"

namespace tourney::detail {

/// The default, then others in a fixed random order.
inline std::vector<config> configs_to_check(search_space const& space, std::size_t most) {
  std::vector<config> order(space.size());
  std::iota(order.begin(), order.end(), config{0});
  random_stream(0).shuffle(order);
  std::iter_swap(order.begin(), std::find(order.begin(), order.end(), *space.default_config()));
  order.resize(std::min(most, order.size()));
  return order;
}

inline void check_workload(worker_evaluator& worker, workload const& subject, std::size_t most) {
  constexpr int enough_failures = 5;
  accuracy largest;
  std::vector<config> passed;
  int failures = 0;
  for (config const id : configs_to_check(subject.space, most)) {
    try {
      accuracy const found = worker.check(subject, id);
      largest = {std::max(largest.relative_l2, found.relative_l2),
                 std::max(largest.worst, found.worst)};
      passed.push_back(id);
    } catch (candidate_failure const& cause) {
      fmt::print("{}: {}\n  {}: {}\n", subject.id, subject.space.describe(id),
                 name_of(cause.status), cause.what());
      if (++failures == enough_failures) break;
    }
  }
  fmt::print(
      "{}: {} of {} configs passed, with errors up to {:.2g} (relative L2) and {:.2g} (worst)\n",
      subject.id, passed.size(), passed.size() + failures, largest.relative_l2, largest.worst);
  if (failures > 0) throw error("some configs are not correct");
  for (auto const& [mistake, caught] : worker.prove_check(subject, passed.front())) {
    if (caught) continue;
    throw error(
        fmt::format("the check passes a result with {}; tighten the tolerance, or choose "
                    "inputs in which every term shows",
                    mistake));
  }
}

inline void add_check_command(CLI::App& app, study_definition const& study) {
  struct flags {
    live_options live;
    std::size_t configs = search_space::max_configs;
  };
  auto const given = std::make_shared<flags>();
  auto* const command = app.add_subcommand(
      "check", "Check configs without timing them, and prove the check on broken results");
  add_live_flags(*command, given->live);
  command->add_option("--configs", given->configs, "Check a sample of this many (default: all)")
      ->check(CLI::PositiveNumber);
  command->footer("Example: check --workloads softmax-37x1001 --configs 200");
  command->callback([&study, given] {
    auto const bench = connect(study, given->live);
    for_each_workload(bench.workloads, [&](workload const& subject) {
      check_workload(bench.worker(), subject, given->configs);
    });
  });
}

}  // namespace tourney::detail
