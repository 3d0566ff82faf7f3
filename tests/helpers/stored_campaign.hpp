#pragma once

#include "tourney/records/campaign_records.hpp"

namespace testing {

/// The finished runs of a campaign's folder, in the order of its manifest.
inline tourney::detail::study_results load_campaign(std::filesystem::path const& folder) {
  tourney::detail::campaign_records stored(folder);
  auto results = outline_of(stored.plan());
  stored.for_each_run(
      stored.plan().workload_ids(), results.arms,
      [&](tourney::detail::run_record record) { results.runs.push_back(std::move(record)); });
  return results;
}

}  // namespace testing
