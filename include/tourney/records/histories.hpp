#pragma once

// Slow to compile: include it from .ipp files only.

#include <functional>

#include "tourney/records/history.hpp"
#include "tourney/records/tuning_record.hpp"
#include "tourney/support/files.hpp"

namespace tourney::detail {

TOURNEY_ENTRY history history_of(tuning_record const& tuning, std::string const& origin);

/// Visits each workload's history in a campaign's folder, a store of tunings for time, a landscape,
/// or a folder of landscapes. An origin has only the last part of a path, since it may travel.
TOURNEY_ENTRY void read_histories(fs::path const& path, std::function<void(history)> const& visit);

}  // namespace tourney::detail

#ifndef TOURNEY_PRECOMPILED
#include "tourney/records/histories.ipp"
#endif
