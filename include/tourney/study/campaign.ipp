#pragma once

#include <algorithm>
#include <iterator>

#include "tourney/records/campaign_records.hpp"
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
                          {"first seed", std::to_string(plan.first_seed)}});
  return result;
}

/// Reads all that is stored of a block.
inline bool is_finished(campaign_records& store, std::size_t number, bool retry_failed) {
  bool finished = true;
  for (auto const& arm : store.plan().arms) {
    run_key const key = store.key_in(number, arm);
    bool const awaits_finals = store.load_or_set_aside(key, run_phase::searched).has_value();
    auto const record = store.load_or_set_aside(key, run_phase::finished);
    if (awaits_finals || !record || (retry_failed && record->status == "failed")) finished = false;
  }
  return finished;
}

/// All arms on one workload and repetition. Each search is stored as soon as it ends; one that a
/// kill interrupts starts again cold, so that its readiness stays true.
inline void run_block(campaign const& plan, std::size_t number, campaign_records& store,
                      bool retry_failed, progress& meter) {
  venue const& place = plan.venues[number / plan.repetitions];
  int const repetition = static_cast<int>(number % plan.repetitions) + 1;
  std::vector<run_record> block;
  std::vector<entrant const*> to_search;
  for (std::size_t const turn : arm_order(plan.entrants.size(), number)) {
    entrant const& player = plan.entrants[turn];
    run_key const key{place.subject.id, player.name, repetition};
    auto record = store.load_or_set_aside(key, run_phase::searched);
    bool const searched = record.has_value();
    if (!searched) record = store.load_or_set_aside(key, run_phase::finished);
    if (!record || (retry_failed && record->status == "failed")) {
      to_search.push_back(&player);
      continue;
    }
    meter.skip(1);
    // The finished are saved again first, so that a kill leaves the block marked as awaiting its
    // finals.
    block.insert(searched ? block.end() : block.begin(), std::move(*record));
  }
  auto const is_taken = [&](int position) {
    return std::any_of(block.begin(), block.end(),
                       [&](auto const& other) { return other.position == position; });
  };
  for (auto const* const player : to_search) {
    int position = 0;  // That of a run which is repeated, or else after all that went before.
    while (is_taken(position)) ++position;
    auto& record =
        block.emplace_back(drive(place, *player, plan.limits, repetition, plan.first_seed));
    record.position = position;
    store.save(record, run_phase::searched);
    meter.advance(place.subject.id + " " + player->name + place.where.compiling());
  }
  time_winners(place, block);
  for (auto const& record : block) {
    store.save(record, run_phase::finished);
    if (record.correct) continue;
    meter.note(fmt::format("{} {} #{} failed: {}", record.workload, record.arm, repetition,
                           record.message));
  }
}

inline bool has_searched_everywhere(campaign_records& store, std::string const& arm) {
  try {
    for (std::size_t block = 0; block < store.blocks(); ++block) {
      run_key const key = store.key_in(block, arm);
      if (!store.load(key, run_phase::finished) && !store.load(key, run_phase::searched))
        return false;
    }
    return true;
  } catch (unusable_record const&) {
    return false;
  }
}

/// A new arm of one's own changes the program, and with it the digest of every other. Those that
/// will not run again keep the digests that they ran under.
inline void keep_code_of_finished_arms(manifest& wanted, fs::path const& folder) {
  campaign_records store(folder);
  manifest const& stored = store.plan();
  extension step = growth(stored, wanted);
  if (!step.added_workloads.empty() || step.added_repetitions > 0) return;
  if (step.added_arms.empty() && !stored.extensions.empty())
    step = stored.extensions.back();  // It resumes.
  if (step.added_arms.empty()) return;
  for (auto const& arm : beyond(stored.arms, step.added_arms)) {
    auto const then = stored.controls.find(arm_code_control + arm);
    auto const now = wanted.controls.find(arm_code_control + arm);
    if (then == stored.controls.end() || now == wanted.controls.end() || *now == *then) continue;
    if (!has_searched_everywhere(store, arm)) continue;
    now->second = then->second;
    fmt::print(stderr, "Note: {} keeps its runs from an earlier build, whatever its code is now.\n",
               arm);
  }
}

TOURNEY_ENTRY descriptor claim_campaign_folder(campaign const& plan, fs::path const& folder,
                                               sitting const& part) {
  manifest wanted = manifest_of(plan);
  if (part.extend && !part.retry_failed && fs::exists(folder / manifest::file_name))
    keep_code_of_finished_arms(wanted, folder);
  return claim_folder(folder, wanted, part.extend);
}

TOURNEY_ENTRY void run_campaign(campaign const& plan, fs::path const& folder, sitting const& part) {
  bool const live = plan.live();
  campaign_records store(folder, live ? durability::synced : durability::cached);
  store.begin_writing();
  if (part.shards > 1) mark_as_shard(folder, part.shards);
  std::vector<std::size_t> blocks;
  for (std::size_t number = part.shard % part.shards; number < store.blocks();
       number += part.shards) {
    blocks.push_back(number);
  }
  // All records are read before any run, so that one of a newer version stops the campaign at once.
  std::vector<char> finished(blocks.size());
  parallel_for(
      blocks.size(),
      [&](std::size_t at) {
        finished[at] = is_finished(store, blocks[at], part.retry_failed) ? 1 : 0;
      },
      part.threads);
  progress meter("runs", blocks.size() * plan.entrants.size());
  meter.skip(std::count(finished.begin(), finished.end(), 1) * plan.entrants.size());
  parallel_for(
      blocks.size(),
      [&](std::size_t at) {
        if (finished[at] == 0) run_block(plan, blocks[at], store, part.retry_failed, meter);
      },
      live ? 1 : part.threads);
  store.end_writing();
}

}  // namespace tourney::detail
