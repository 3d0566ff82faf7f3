#pragma once

#include <limits>

#include "tourney/arms/built_in.hpp"
#include "tourney/study/study.hpp"
#include "tourney/support/entry.hpp"

namespace tourney {

namespace detail {

/// Runs the one command that the arguments name, and gives the exit status.
TOURNEY_ENTRY int run_program(study_definition const& given, int argc, char const* const* argv);

template <class Policy>
concept runs_files = requires(study_definition& tool) {
  Policy::equip(tool);
};

template <class Policy>
void equip_with([[maybe_unused]] study_definition& tool) {
  if constexpr (runs_files<Policy>) Policy::equip(tool);
}

}  // namespace detail

/// A study program's whole `main`: checks `Study` at compile time, and offers its commands.
template <class Study>
int main(int argc, char const* const* argv) {
  return detail::run_program(detail::define_study<Study>(), argc, argv);
}

/// The whole `main` of the `tourney` command, with arms, statistics or an embedder of your own
/// beside the shipped ones. It needs no CUDA: it replays and analyses any recorded landscape. With
/// the `t1_on_gpu` of <tourney/t1.cuh>, it also tunes T1 files.
template <class... Policies>
int tool_main(int argc, char const* const* argv) {
  using detail::policy_kind;
  static_assert(detail::count_of<policy_kind::unknown, Policies...> +
                            detail::count_of<policy_kind::evaluator, Policies...> +
                            detail::count_of<policy_kind::compiling, Policies...> ==
                        (int{detail::runs_files<Policies>} + ... + 0) &&
                    detail::count_of<policy_kind::embedder, Policies...> <= 1,
                "tourney: tool_main takes arms, statistics and one embedder; docs/arms.md, "
                "docs/analysis.md and docs/retrieval.md say what each needs");
  detail::study_definition tool;
  tool.arms = detail::built_in_arms();
  // Other tuners' files count minutes of compiling, which should not cut a run short unasked.
  tool.limits.seconds = std::numeric_limits<int>::max();
  (detail::adopt<Policies>(tool), ...);
  (detail::equip_with<Policies>(tool), ...);
  return detail::run_program(tool, argc, argv);
}

}  // namespace tourney

#ifndef TOURNEY_PRECOMPILED
#include "tourney/cli/main.ipp"
#endif
