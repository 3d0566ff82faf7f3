#pragma once

#include <CLI/CLI.hpp>
#include <algorithm>
#include <memory>
#include <numeric>

#include "tourney/cli/live_flags.hpp"
#include "tourney/measure/proof.hpp"

namespace tourney::detail {

inline void print_check(venue const& place, std::size_t most) {
  workload const& subject = place.subject;
  if (most == 0) most = subject.space.listed() ? subject.space.size() : 100;
  auto const [passed, failed, largest] = check_configs(place.where, subject, most);
  for (auto const& one : failed) {
    fmt::print("{}: {}\n  {}: {}\n", subject.id, subject.space.describe(one.id),
               name_of(one.result.status), one.result.message);
  }
  fmt::print(
      "{}: {} of {} configs passed, with errors up to {:.2g} (relative L2) and {:.2g} (worst)\n",
      subject.id, passed.size(), passed.size() + failed.size(), largest[0].second.relative_l2,
      largest[0].second.worst);
  for (auto const& [inputs, errors] : std::span(largest).subspan(1)) {
    fmt::print("  on {}: {:.2g} and {:.2g}\n", inputs, errors.relative_l2, errors.worst);
  }
  if (!failed.empty()) throw error("some configs are not correct");
  require_strong_check(place.where.device(), subject, passed.front());
  if (place.where.sanitized) place.where.device().scrutinise(subject, passed.front());
}

inline void define_check(CLI::App& command, study_definition const& study) {
  struct flags {
    live_options live;
    std::size_t configs = 0;
  };
  auto const given = std::make_shared<flags>();
  add_live_flags(command, given->live);
  command
      .add_option("--configs", given->configs,
                  "Check a sample of this many (default: all, or 100 if they cannot be listed)")
      ->check(CLI::PositiveNumber);
  command.footer("Example: check --workloads softmax-37x1001 --configs 200");
  command.callback([&study, given] {
    for_each_venue(live_venues(study, given->live),
                   [&](venue const& place) { print_check(place, given->configs); });
  });
}

}  // namespace tourney::detail
