#pragma once

// Slow to compile: include it from .ipp files only.

#include <cstdint>
#include <vector>

#include "tourney/records/history.hpp"
#include "tourney/records/run_record.hpp"
#include "tourney/study/lineup.hpp"

namespace tourney::detail {

/// One arm's search of one workload, up to its choice of a winner: all of a tuning's search, and
/// each run of a campaign. Only `campaign_stopped` passes through; other failures are recorded.
TOURNEY_ENTRY run_record drive(venue const& place, entrant const& player, budget limits,
                               int repetition, std::uint64_t first_seed = usual_seed);

/// A record's ledger, in the space that it was made in.
TOURNEY_ENTRY std::vector<observation> observations_of(run_record const& record,
                                                       search_space const& space);

}  // namespace tourney::detail

#ifndef TOURNEY_PRECOMPILED
#include "tourney/study/driver.ipp"
#endif
