#pragma once

#include "tourney/records/run_record.hpp"
#include "tourney/support/files.hpp"

namespace tourney::detail {

/// The finished runs of a campaign folder, in the order of its manifest. It holds every ledger: to
/// read a large campaign, use `campaign_records::for_each_run`.
TOURNEY_ENTRY study_results load_campaign(fs::path const& folder);

}  // namespace tourney::detail

#ifndef TOURNEY_PRECOMPILED
#include "tourney/records/campaign_folder.ipp"
#endif
