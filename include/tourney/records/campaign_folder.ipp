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
    } catch (other_version const&) {
      throw;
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
                        .workloads = std::move(plan.workloads),
                        .controls = std::move(plan.controls)};
  for (auto& record : found) {
    if (record) results.runs.push_back(std::move(*record));
  }
  return results;
}

TOURNEY_ENTRY void require_winners(study_results const& results) {
  for (auto const key : {&run_record::workload, &run_record::arm}) {
    std::map<std::string, bool> has_winner;
    for (auto const& record : results.runs) has_winner[record.*key] |= record.correct;
    for (auto const& record : results.runs) {
      if (has_winner[record.*key]) continue;
      throw error(
          fmt::format("no run of {} has a correct winner: {}", record.*key, record.message));
    }
  }
}

}  // namespace tourney::detail
