#pragma once

#include <string>

#include "tourney/arms/arm.hpp"
#include "tourney/support/entry.hpp"
#include "tourney/support/environment.hpp"

namespace tourney::detail {

/// An arm whose choices come from a shell command, started anew for each run. See docs/rivals.md.
struct exec_search {
  std::string command;
  double patience_seconds = 60;  ///< From its start, or from one attempt, to the next attempt.

  TOURNEY_ENTRY void search(run& current) const;
};

TOURNEY_ENTRY any_arm exec_arm(std::string const& command, environment const& variables = {});

}  // namespace tourney::detail

#ifndef TOURNEY_PRECOMPILED
#include "tourney/arms/exec.ipp"
#endif
