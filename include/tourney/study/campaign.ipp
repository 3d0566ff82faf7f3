#pragma once

#include <algorithm>
#include <iterator>

#include "tourney/records/manifest.hpp"
#include "tourney/records/record_store.hpp"
#include "tourney/records/shards.hpp"
#include "tourney/study/campaign.hpp"
#include "tourney/study/driver.hpp"
#include "tourney/study/latin_square.hpp"
#include "tourney/study/winners.hpp"
#include "tourney/support/parallel.hpp"
#include "tourney/support/progress.hpp"

namespace tourney::detail {

inline manifest manifest_of(campaign const& plan) {
  manifest result{};
  result.mode = plan.live() ? "live" : "replayed";
  result.repetitions = plan.repetitions;
  result.controls = plan.controls;
  std::vector<std::string> ids;
  for (auto const& place : plan.venues) {
    ids.push_back(place.subject.id);
    result.workloads.push_back(place.subject);
    result.controls.merge(controls_of(place.subject));
    result.controls.merge(place.where.controls_for(place.subject));
  }
  for (auto const& player : plan.entrants) {
    result.arms.push_back(player.name);
    result.controls["seed salt of " + player.name] = std::to_string(player.salt);
  }
  result.controls.insert({{"mode", result.mode},
                          {"workloads", fmt::format("{}", fmt::join(ids, ","))},
                          {"arms", fmt::format("{}", fmt::join(result.arms, ","))},
                          {"attempts", std::to_string(plan.limits.attempts)},
                          {"seconds", std::to_string(plan.limits.seconds)},
                          {"repetitions", std::to_string(plan.repetitions)},
                          {"first seed", std::to_string(first_seed)}});
  return result;
}

/// All arms on one workload and repetition. Each search is stored as soon as it ends; one that a
/// kill interrupts starts again cold, so that its readiness stays true.
inline void run_block(campaign const& plan, std::size_t number, record_store const& store,
                      bool retry_failed, progress& meter) {
  venue const& place = plan.venues[number / plan.repetitions];
  int const repetition = static_cast<int>(number % plan.repetitions) + 1;
  std::vector<run_record> block;
  bool finished = true;
  for (std::size_t const turn : arm_order(plan.entrants.size(), number)) {
    entrant const& player = plan.entrants[turn];
    run_key const key{place.subject.id, player.name, repetition};
    auto record = store.load_or_set_aside(key, run_phase::searched);
    finished = finished && !record;
    if (!record) record = store.load_or_set_aside(key, run_phase::finished);
    if (record && !(retry_failed && record->status == "failed")) {
      meter.skip(1);
    } else {
      finished = false;
      record = drive(place, player, plan.limits, repetition);
      record->position = static_cast<int>(block.size());
      store.save(*record, run_phase::searched);
      meter.advance(place.subject.id + " " + player.name);
    }
    block.push_back(std::move(*record));
  }
  if (finished) return;
  time_winners(place, block);
  for (auto const& record : block) {
    store.save(record, run_phase::finished);
    if (record.correct) continue;
    meter.note(fmt::format("{} {} #{} failed: {}", record.workload, record.arm, repetition,
                           record.message));
  }
}

TOURNEY_ENTRY descriptor claim_campaign_folder(campaign const& plan, fs::path const& folder) {
  manifest const wanted = manifest_of(plan);
  auto lock = lock_folder(folder);
  if (fs::exists(folder / manifest::file_name)) {
    require_same_controls(read_manifest(folder).controls, wanted.controls,
                          "The campaign in " + folder.string(),
                          "Restore them to resume it, or give another --out.");
  } else if (fs::exists(folder / "runs")) {
    throw error(fmt::format("{} holds runs but no {}; restore that file, or give another --out",
                            folder.string(), manifest::file_name));
  } else {
    write_manifest(folder, wanted);
  }
  return lock;
}

TOURNEY_ENTRY void run_campaign(campaign const& plan, fs::path const& folder, sitting const& part) {
  bool const live = plan.live();
  record_store const store(folder, live ? durability::synced : durability::cached);
  if (part.shards > 1) mark_as_shard(folder, part.shards);
  std::vector<std::size_t> blocks;
  for (std::size_t number = part.shard % part.shards;
       number < plan.venues.size() * plan.repetitions; number += part.shards) {
    blocks.push_back(number);
  }
  progress meter("runs", blocks.size() * plan.entrants.size());
  parallel_for(
      blocks.size(),
      [&](std::size_t at) { run_block(plan, blocks[at], store, part.retry_failed, meter); },
      live ? 1 : part.threads);
}

}  // namespace tourney::detail
