#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "tourney/study/lineup.hpp"
#include "tourney/support/files.hpp"

namespace tourney::detail {

struct campaign {
  static constexpr std::size_t max_runs = 1'000'000;
  static constexpr int max_attempts = 100'000;

  std::vector<venue> venues;
  std::vector<entrant> entrants;
  budget limits;
  int repetitions = 5;
  /// Those that only the caller knows: arm settings, models and statistics.
  std::map<std::string, std::string> controls;
  std::uint64_t first_seed = usual_seed;

  [[nodiscard]] bool live() const { return venues.at(0).where.time == timekeeping::live; }
};

/// How one process takes part in a campaign. None of this changes a result.
struct sitting {
  std::size_t shard = 0;  ///< It runs the blocks whose number is `shard` modulo `shards`.
  std::size_t shards = 1;
  unsigned threads = 0;  ///< Of a replay; 0 is all cores.
  bool retry_failed = false;
  bool extend = false;  ///< The folder holds a campaign with fewer arms, workloads or repetitions.
};

/// Takes a campaign's folder for as long as the result lives. A new folder gets the manifest; one
/// made under other controls is refused, and the message names them.
[[nodiscard]] TOURNEY_ENTRY descriptor claim_campaign_folder(campaign const& plan,
                                                             fs::path const& folder,
                                                             sitting const& part = {});

/// Does the runs that a claimed folder still lacks.
TOURNEY_ENTRY void run_campaign(campaign const& plan, fs::path const& folder, sitting const& part);

}  // namespace tourney::detail

#ifndef TOURNEY_PRECOMPILED
#include "tourney/study/campaign.ipp"
#endif
