#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "tourney/support/files.hpp"

namespace tourney::detail {

/// How far a campaign has come, in one folder or over several shards.
struct campaign_status {
  std::size_t planned_runs = 0;
  std::size_t finished_runs = 0;  ///< In whole blocks.
  std::size_t failed_runs = 0;    ///< Of those, the ones without a correct winner.
  /// As in "1/4"; empty if the campaign is complete or not sharded.
  std::vector<std::string> unfinished_shards;
};

/// Notes in a campaign folder that it holds one of this many shards.
TOURNEY_ENTRY void mark_as_shard(fs::path const& folder, std::size_t shards);

/// The folders must have one manifest. They may be read while their campaigns run.
TOURNEY_ENTRY campaign_status status_of(std::vector<fs::path> const& folders);

/// The same, and copies every whole block into `merged`.
TOURNEY_ENTRY campaign_status merge_campaigns(std::vector<fs::path> const& folders,
                                              fs::path const& merged);

}  // namespace tourney::detail

#ifndef TOURNEY_PRECOMPILED
#include "tourney/records/shards.ipp"
#endif
