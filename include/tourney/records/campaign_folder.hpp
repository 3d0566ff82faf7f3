#pragma once

#include "tourney/records/run_record.hpp"
#include "tourney/support/files.hpp"

namespace tourney::detail {

/// The finished runs of a campaign folder, in the order of its manifest. It may be read while the
/// campaign runs. A damaged record is named on standard error and left out.
TOURNEY_ENTRY study_results load_campaign(fs::path const& folder);

}  // namespace tourney::detail

#ifndef TOURNEY_PRECOMPILED
#include "tourney/records/campaign_folder.ipp"
#endif
