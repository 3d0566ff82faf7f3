#pragma once

#include <list>
#include <set>

#include "tourney/records/campaign_records.hpp"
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

/// The folders of one campaign.
using shard_list = std::list<campaign_records>;

inline shard_list open_shards(std::vector<fs::path> const& folders) {
  shard_list shards;
  for (auto const& folder : folders) {
    manifest const& plan = shards.emplace_back(folder).plan();
    require_same_controls(plan.controls, shards.front().plan().controls, folder,
                          fmt::format("It is no part of the campaign in {}.", folders[0].string()));
  }
  return shards;
}

/// A block's winners were timed together, so it is taken from one folder, whole or not at all.
inline std::vector<run_record> whole_block(shard_list& sources, std::size_t number) {
  for (auto& source : sources) {
    std::vector<run_record> block;
    for (auto const& name : source.plan().arms) {
      if (auto record = source.load(source.key_in(number, name), run_phase::finished)) {
        block.push_back(std::move(*record));
      }
    }
    if (block.size() == source.plan().arms.size()) return block;
  }
  return {};
}

template <class Visit>
campaign_status survey_blocks(shard_list& sources, std::size_t shards, Visit const& visit) {
  campaign_status status;
  status.planned_runs = sources.front().plan().planned_runs();
  std::set<std::size_t> unfinished;
  for (std::size_t number = 0; number < sources.front().blocks(); ++number) {
    auto const block = whole_block(sources, number);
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
  auto sources = open_shards(folders);
  return survey_blocks(sources, shard_count(folders), [](run_record const&) {});
}

TOURNEY_ENTRY campaign_status merge_campaigns(std::vector<fs::path> const& folders,
                                              fs::path const& merged) {
  auto sources = open_shards(folders);
  auto const lock = claim_folder(merged, sources.front().plan());
  campaign_records whole(merged, durability::cached);
  whole.begin_writing();
  auto status = survey_blocks(sources, shard_count(folders), [&](run_record const& record) {
    whole.save(record, run_phase::finished);
  });
  whole.end_writing();
  return status;
}

}  // namespace tourney::detail
