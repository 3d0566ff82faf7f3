#pragma once

#include <vector>

#include "tourney/arms/auto.hpp"
#include "tourney/arms/hints_only.hpp"
#include "tourney/arms/lfbo.hpp"
#include "tourney/arms/llm.hpp"
#include "tourney/arms/rag_seeded.hpp"
#include "tourney/arms/random.hpp"
#include "tourney/arms/then.hpp"
#include "tourney/retrieval/nearest.hpp"

namespace tourney::detail {

/// The shipped arms with their default settings, for commands that name arms at run time.
TOURNEY_ENTRY std::vector<any_arm> built_in_arms();

}  // namespace tourney::detail

#ifndef TOURNEY_PRECOMPILED
#include "tourney/arms/built_in.ipp"
#endif
