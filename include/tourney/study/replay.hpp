#pragma once

#include <string>
#include <vector>

#include "tourney/study/venues.hpp"

namespace tourney::detail {

/// From landscapes, or folders of them. One whose measurements another holds too is left out.
TOURNEY_ENTRY std::vector<venue> replayed_venues(std::vector<fs::path> const& paths,
                                                 int in_flight = 1);

/// A folder's landscapes of the chosen workloads. They describe their own kernels, so they stay
/// usable when the study's change. Without families, a pattern chooses among all of the folder's.
TOURNEY_ENTRY std::vector<venue> replayed_venues(study_definition const& study,
                                                 std::vector<std::string> const& patterns,
                                                 fs::path const& folder, int in_flight = 1);

}  // namespace tourney::detail

#ifndef TOURNEY_PRECOMPILED
#include "tourney/study/replay.ipp"
#endif
