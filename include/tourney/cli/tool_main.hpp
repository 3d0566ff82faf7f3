#pragma once

#include <vector>

#include "tourney/arms/built_in.hpp"
#include "tourney/support/entry.hpp"

namespace tourney {
namespace detail {

TOURNEY_ENTRY int tool_main(std::vector<any_arm> const& known, int argc, char const* const* argv);

}  // namespace detail

/// The whole `main` of the `tourney` command, with arms of your own beside the built-in ones. It
/// needs no CUDA: a program made of this replays your arms on any recorded landscape.
template <arm... Arms>
int tool_main(int argc, char const* const* argv) {
  auto known = detail::built_in_arms();
  (known.push_back(detail::erase_arm<Arms>()), ...);
  return detail::tool_main(known, argc, argv);
}

}  // namespace tourney

#ifndef TOURNEY_PRECOMPILED
#include "tourney/cli/tool_main.ipp"
#endif
