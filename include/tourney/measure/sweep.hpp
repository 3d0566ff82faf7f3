#pragma once

#include <string>

#include "tourney/measure/station.hpp"
#include "tourney/records/landscape.hpp"
#include "tourney/support/files.hpp"

namespace tourney::detail {

/// Measures every config of the workload, and publishes its landscape in `folder`. It resumes an
/// interrupted sweep and reuses a finished one; either is refused if a control has changed.
TOURNEY_ENTRY landscape sweep(station const& where, workload const& subject,
                              fs::path const& folder);

struct bench_result {
  config id = 0;
  device_tools::peer_comparison times;
};

/// The fastest of a landscape's best few on a rested GPU, timed beside its peer.
TOURNEY_ENTRY bench_result bench(station const& where, landscape const& swept);

}  // namespace tourney::detail

#ifndef TOURNEY_PRECOMPILED
#include "tourney/measure/sweep.ipp"
#endif
