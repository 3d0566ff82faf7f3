#pragma once

#include "tourney/records/campaign_folder.hpp"
#include "tourney/records/campaign_records.hpp"

namespace tourney::detail {

TOURNEY_ENTRY study_results load_campaign(fs::path const& folder) {
  campaign_records stored(folder);
  study_results results = outline_of(stored.plan());
  stored.for_each_run(stored.plan().workload_ids(), results.arms,
                      [&](run_record record) { results.runs.push_back(std::move(record)); });
  return results;
}

}  // namespace tourney::detail
