#pragma once

// What a worker needs of a T1 file, as plain data: nvcc compiles the code that takes it.

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "tourney/search/knobs.hpp"
#include "tourney/support/entry.hpp"
#include "tourney/t1/call.hpp"

namespace tourney::detail::t1 {

struct plan {
  std::vector<argument> arguments;
  std::function<launch_size(std::span<level const>)> size_at;
  bool fixed_inputs = false;  ///< The reference is stored, so a new seed must not change them.

  /// The kernel whose result is the reference, if there is one.
  std::string witness_module{};
  point witness_levels{};
  launch_size witness_size{};
};

/// From the brief that the driver sent.
TOURNEY_ENTRY plan plan_from(std::string const& sent);

}  // namespace tourney::detail::t1

#ifndef TOURNEY_PRECOMPILED
#include "tourney/t1/plan.ipp"
#endif
