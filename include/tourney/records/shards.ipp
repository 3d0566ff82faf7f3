#pragma once

#include <set>

#include "tourney/records/manifest.hpp"
#include "tourney/records/record_store.hpp"
#include "tourney/records/shards.hpp"

namespace tourney::detail {

inline constexpr file_format shard_format{"tourney shard"};

struct shard_mark {
  BOOST_HANA_DEFINE_STRUCT(shard_mark, (std::size_t, shards));
};

inline std::size_t shard_count(std::vector<fs::path> const& folders) {
  for (auto const& folder : folders) {
    auto const path = folder / "shard.json";
    if (fs::exists(path)) return shard_format.load<shard_mark>(path).shards;
  }
  return 1;
}

inline manifest shared_manifest(std::vector<fs::path> const& folders) {
  manifest plan = read_manifest(folders.front());
  for (auto const& folder : folders) {
    require_same_controls(read_manifest(folder).controls, plan.controls, folder,
                          fmt::format("It is no part of the campaign in {}.", folders[0].string()));
  }
  return plan;
}

/// A block's winners were timed together, so it is taken from one folder, whole or not at all.
inline std::vector<run_record> whole_block(std::vector<fs::path> const& folders,
                                           manifest const& plan, std::size_t number) {
  for (auto const& folder : folders) {
    std::vector<run_record> block;
    for (auto const& name : plan.arms) {
      run_key const key{plan.workloads[number / plan.repetitions].id, name,
                        static_cast<int>(number % plan.repetitions) + 1};
      if (auto record = record_store(folder).load(key, run_phase::finished)) {
        block.push_back(std::move(*record));
      }
    }
    if (block.size() == plan.arms.size()) return block;
  }
  return {};
}

template <class Visit>
campaign_status survey_blocks(std::vector<fs::path> const& folders, manifest const& plan,
                              Visit const& visit) {
  campaign_status status;
  status.planned_runs = plan.planned_runs();
  std::size_t const shards = shard_count(folders);
  std::set<std::size_t> unfinished;
  for (std::size_t number = 0; number < plan.workloads.size() * plan.repetitions; ++number) {
    auto const block = whole_block(folders, plan, number);
    if (block.empty() && shards > 1) unfinished.insert(number % shards);
    for (auto const& record : block) {
      ++status.finished_runs;
      status.failed_runs += record.correct ? 0 : 1;
      visit(record);
    }
  }
  for (auto const shard : unfinished) {
    status.unfinished_shards.push_back(fmt::format("{}/{}", shard, shards));
  }
  return status;
}

TOURNEY_ENTRY void mark_as_shard(fs::path const& folder, std::size_t shards) {
  shard_format.save(folder / "shard.json", shard_mark{shards});
}

TOURNEY_ENTRY campaign_status status_of(std::vector<fs::path> const& folders) {
  return survey_blocks(folders, shared_manifest(folders), [](run_record const&) {});
}

TOURNEY_ENTRY campaign_status merge_campaigns(std::vector<fs::path> const& folders,
                                              fs::path const& merged) {
  manifest const plan = shared_manifest(folders);
  auto const lock = lock_folder(merged);
  if (fs::exists(merged / manifest::file_name)) shared_manifest({folders.front(), merged});
  write_manifest(merged, plan);
  record_store const store(merged, durability::cached);
  return survey_blocks(folders, plan,
                       [&](run_record const& record) { store.save(record, run_phase::finished); });
}

}  // namespace tourney::detail
