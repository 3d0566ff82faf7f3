#pragma once

#include <limits>

#include "tourney/arms/built_in.hpp"
#include "tourney/study/study.hpp"
#include "tourney/support/entry.hpp"

namespace tourney {

namespace detail {

/// Runs the one command that the arguments name, and gives the exit status.
TOURNEY_ENTRY int run_program(study_definition const& study, int argc, char const* const* argv);

}  // namespace detail

/// A study program's whole `main`: checks `Study` at compile time, and offers its commands.
template <class Study>
int main(int argc, char const* const* argv) {
  return detail::run_program(detail::define_study<Study>(), argc, argv);
}

/// The whole `main` of the `tourney` command, with arms, statistics or an embedder of your own
/// beside the shipped ones. It needs no CUDA: it replays and analyses any recorded landscape.
template <class... Policies>
int tool_main(int argc, char const* const* argv) {
  using detail::policy_kind;
  static_assert(detail::count_of<policy_kind::unknown, Policies...> +
                            detail::count_of<policy_kind::evaluator, Policies...> +
                            detail::count_of<policy_kind::compiling, Policies...> ==
                        0 &&
                    detail::count_of<policy_kind::embedder, Policies...> <= 1,
                "tourney: tool_main takes arms, statistics and one embedder; docs/arms.md, "
                "docs/analysis.md and docs/retrieval.md say what each needs");
  detail::study_definition tool;
  tool.arms = detail::built_in_arms();
  // Other tuners' files count minutes of compiling, which should not cut a run short unasked.
  tool.limits.seconds = std::numeric_limits<int>::max();
  (detail::adopt<Policies>(tool), ...);
  return detail::run_program(tool, argc, argv);
}

}  // namespace tourney

#ifndef TOURNEY_PRECOMPILED
#include "tourney/cli/main.ipp"
#endif
