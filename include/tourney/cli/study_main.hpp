#pragma once

#include "tourney/study/study.hpp"
#include "tourney/support/entry.hpp"

namespace tourney {
namespace detail {

TOURNEY_ENTRY int study_main(study_definition const& study, int argc, char const* const* argv);

}  // namespace detail

/// A study program's whole `main`: checks `Study` at compile time, and offers its commands.
template <class Study>
int main([[maybe_unused]] int argc, [[maybe_unused]] char const* const* argv) {
  if constexpr (detail::is_sound_study(Study{})) {
    return detail::study_main(detail::define_study(Study{}), argc, argv);
  } else {
    return 1;
  }
}

}  // namespace tourney

#ifndef TOURNEY_PRECOMPILED
#include "tourney/cli/study_main.ipp"
#endif
