#pragma once

#include "tourney/records/run_record.hpp"
#include "tourney/support/files.hpp"

namespace tourney::detail {

/// The finished runs of a campaign folder, in the order of its manifest. It may be read while the
/// campaign runs. A damaged record is named on standard error and left out.
TOURNEY_ENTRY study_results load_campaign(fs::path const& folder);

/// A few failed runs are a finding. A workload or an arm without one good run is an error.
TOURNEY_ENTRY void require_winners(study_results const& results);

}  // namespace tourney::detail

#ifndef TOURNEY_PRECOMPILED
#include "tourney/records/campaign_folder.ipp"
#endif
