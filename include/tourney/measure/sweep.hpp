#pragma once

#include <string>

#include "tourney/records/landscape.hpp"
#include "tourney/support/files.hpp"

namespace tourney::detail {

/// Where a folder of sweeps keeps a workload's landscape.
inline fs::path landscape_path(fs::path const& folder, std::string const& workload_id) {
  return folder / (file_name_for(workload_id) + ".t4.json.gz");
}

/// Measures every config of `blank.workload` and publishes the landscape in `folder`. It resumes an
/// interrupted sweep and reuses a finished one; either is refused if a control has changed.
TOURNEY_ENTRY landscape sweep(landscape blank, evaluator& measurer, fs::path const& folder);

}  // namespace tourney::detail

#ifndef TOURNEY_PRECOMPILED
#include "tourney/measure/sweep.ipp"
#endif
