#pragma once

#include <algorithm>

#include "tourney/records/campaign_folder.hpp"
#include "tourney/records/manifest.hpp"
#include "tourney/records/record_store.hpp"
#include "tourney/support/parallel.hpp"

namespace tourney::detail {

inline std::vector<run_key> planned_keys(manifest const& plan) {
  std::vector<run_key> keys;
  for (auto const& subject : plan.workloads) {
    for (auto const& arm : plan.arms) {
      for (int repetition = 1; repetition <= plan.repetitions; ++repetition) {
        keys.push_back({subject.id, arm, repetition});
      }
    }
  }
  return keys;
}

TOURNEY_ENTRY study_results load_campaign(fs::path const& folder) {
  manifest plan = read_manifest(folder);
  record_store const store(folder);
  auto const keys = planned_keys(plan);
  std::vector<std::optional<run_record>> found(keys.size());
  parallel_for(keys.size(), [&](std::size_t at) {
    try {
      found[at] = store.load(keys[at], run_phase::finished);
    } catch (error const& damage) {
      fmt::print(stderr, "{}\n  That run is left out; resuming the campaign repeats it.\n",
                 damage.what());
    }
  });

  std::vector<std::string> gpus;
  for (auto const& subject : plan.workloads) {
    bool const listed = std::find(gpus.begin(), gpus.end(), subject.gpu) != gpus.end();
    if (!listed && !subject.gpu.empty()) gpus.push_back(subject.gpu);
  }
  study_results results{.runs = {},
                        .arms = std::move(plan.arms),
                        .mode = std::move(plan.mode),
                        .gpu = fmt::format("{}", fmt::join(gpus, ", ")),
                        .planned_runs = static_cast<int>(keys.size()),
                        .workloads = std::move(plan.workloads)};
  for (auto& record : found) {
    if (record) results.runs.push_back(std::move(*record));
  }
  return results;
}

TOURNEY_ENTRY void merge_campaigns(std::vector<fs::path> const& shards, fs::path const& folder) {
  manifest const plan = read_manifest(shards.front());
  auto const require_same_plan = [&](fs::path const& other) {
    require_same_controls(read_manifest(other).controls, plan.controls, other,
                          fmt::format("It cannot be merged with {}.", shards.front().string()));
  };
  for (auto const& shard : shards) require_same_plan(shard);
  auto const lock = lock_folder(folder);
  if (fs::exists(folder / manifest::file_name)) require_same_plan(folder);
  write_manifest(folder, plan);

  // A block's winners were timed together, so it is taken from one shard, whole or not at all.
  record_store const merged(folder, durability::cached);
  auto const whole_block = [&](fs::path const& source, std::string const& id, int repetition) {
    std::vector<run_record> block;
    for (auto const& arm : plan.arms) {
      auto record = record_store(source).load({id, arm, repetition}, run_phase::finished);
      if (!record) return std::vector<run_record>{};
      block.push_back(std::move(*record));
    }
    return block;
  };
  for (auto const& subject : plan.workloads) {
    for (int repetition = 1; repetition <= plan.repetitions; ++repetition) {
      for (auto const& shard : shards) {
        auto const block = whole_block(shard, subject.id, repetition);
        for (auto const& record : block) merged.save(record, run_phase::finished);
        if (!block.empty()) break;
      }
    }
  }
}

}  // namespace tourney::detail
