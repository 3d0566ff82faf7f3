#pragma once

// Slow to compile: include it from .ipp files only.

#include <functional>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "tourney/records/extension.hpp"
#include "tourney/records/receipts.hpp"
#include "tourney/records/record_store.hpp"
#include "tourney/support/parallel.hpp"

namespace tourney::detail {

/// Takes a folder for a campaign, for as long as the result lives. A new folder gets the manifest;
/// one made under other controls is refused, and the message names them, unless they only `extend`
/// it.
[[nodiscard]] inline descriptor claim_folder(fs::path const& folder, manifest const& wanted,
                                             bool extend = false) {
  auto lock = lock_folder(folder);
  if (fs::exists(folder / manifest::file_name)) {
    manifest const stored = read_manifest(folder);
    std::string const origin = "The campaign in " + folder.string();
    if (extend && stored.controls != wanted.controls) {
      // Shards divide the blocks by number, and those change.
      if (fs::exists(folder / "shard.json"))
        throw error(origin + " is a shard. Merge the shards, and extend the result.");
      write_manifest(folder, extended(stored, wanted, origin));
      return lock;
    }
    bool const only_grows = text_of_growth(growth(wanted, stored)).empty() &&
                            !text_of_growth(growth(stored, wanted)).empty();
    require_same_controls(stored.controls, wanted.controls, origin,
                          fmt::format("Restore them to resume it, {}or give another --out.",
                                      only_grows ? "add --extend, " : ""));
  } else if (extend) {
    throw error(folder.string() + " holds no campaign to extend");
  } else if (fs::exists(folder / "runs")) {
    throw error(fmt::format("{} holds runs but no {}; restore that file, or give another --out",
                            folder.string(), manifest::file_name));
  } else {
    write_manifest(folder, wanted);
  }
  return lock;
}

/// The records of a campaign folder that belong to its manifest. Threads may share it.
class campaign_records {
 public:
  explicit campaign_records(fs::path const& folder, durability keep = durability::synced)
      : plan_(read_manifest(folder)), store_(folder, keep), receipts_(folder, keep) {}

  [[nodiscard]] manifest const& plan() const { return plan_; }
  [[nodiscard]] std::size_t blocks() const { return plan_.workloads.size() * plan_.repetitions; }

  [[nodiscard]] run_key key_in(std::size_t block, std::string const& arm) const {
    return {plan_.workloads[block / plan_.repetitions].id, arm,
            static_cast<int>(block % plan_.repetitions) + 1};
  }

  /// Empty if there is no such record. One that is damaged, or another campaign's, is an
  /// `unusable_record`.
  [[nodiscard]] std::optional<run_record> load(run_key const& key, run_phase phase) {
    auto record = store_.load(key, phase);
    if (!record) return record;
    auto const cause = why_foreign(*record);
    if (cause.empty()) return record;
    throw unusable_record(
        fmt::format("{} is not of this campaign: {}", store_.path(key, phase).string(), cause));
  }

  /// Calls `visit` for each finished run of these workloads and arms, in their order, and holds
  /// only a few at a time. An unusable record is named on standard error and left out.
  void for_each_run(std::vector<std::string> const& workloads, std::vector<std::string> const& arms,
                    std::function<void(run_record)> const& visit) {
    constexpr int attempts_at_once = 20'000;
    std::size_t const at_once = 1 + attempts_at_once / (limit("attempts").value_or(80) + 20);
    std::size_t const repetitions = plan_.repetitions;
    std::size_t const runs = workloads.size() * arms.size() * repetitions;
    for (std::size_t first = 0; first < runs; first += at_once) {
      std::vector<std::optional<run_record>> found(std::min(at_once, runs - first));
      parallel_for(found.size(), [&](std::size_t at) {
        std::size_t const cell = (first + at) / repetitions;
        found[at] = load_or_leave_out({workloads[cell / arms.size()], arms[cell % arms.size()],
                                       static_cast<int>((first + at) % repetitions) + 1});
      });
      for (auto& record : found) {
        if (record) visit(std::move(*record));
      }
    }
  }

  // The rest is for the folder's writer, which starts with `begin_writing`.

  /// Gives receipts to the records of a folder that has none yet.
  void begin_writing() {
    if (receipts_.are_kept()) return;
    std::set<std::string> present;
    for (std::size_t block = 0; block < blocks(); ++block) {
      for (auto const& arm : plan_.arms) {
        for (auto const phase : {run_phase::searched, run_phase::finished}) {
          auto const record = load_or_set_aside(key_in(block, arm), phase);
          if (record) present.insert(receipt_for(plan_.config_hash, *record));
        }
      }
    }
    receipts_.start_with(std::move(present));
  }

  /// An unusable record is kept under another name, to be made again.
  [[nodiscard]] std::optional<run_record> load_or_set_aside(run_key const& key, run_phase phase) {
    try {
      return load(key, phase);
    } catch (unusable_record const& fault) {
      fmt::print(stderr, "{}\n  Kept as {}; that run is repeated.\n", fault.what(),
                 store_.set_aside(key, phase).string());
      return std::nullopt;
    }
  }

  void save(run_record const& record, run_phase phase) {
    receipts_.add(receipt_for(plan_.config_hash, record));
    store_.save(record, phase);
  }

  void end_writing() { receipts_.tidy(); }

 private:
  [[nodiscard]] std::optional<std::size_t> limit(std::string const& name) const {
    return whole_control(plan_.controls, name);
  }

  [[nodiscard]] bool has_receipt(run_record const& record) {
    auto const is_under = [&](extension const& step) {
      return receipts_.contains(receipt_for(step.earlier_hash, record));
    };
    return receipts_.contains(receipt_for(plan_.config_hash, record)) ||
           std::any_of(plan_.extensions.begin(), plan_.extensions.end(), is_under);
  }

  /// Empty if it is not. The budget is all that can tell in a folder without receipts.
  [[nodiscard]] std::string why_foreign(run_record const& record) {
    auto const& ledger = record.attempts;
    if (auto const attempts = limit("attempts"); attempts && ledger.size() > *attempts) {
      return fmt::format("it has {} attempts, and the budget is {}", ledger.size(), *attempts);
    }
    if (auto const seconds = limit("seconds")) {
      auto const allowed = static_cast<double>(*seconds);
      bool const went_on = ledger.size() > 1 && ledger[ledger.size() - 2].at_seconds > allowed;
      bool const cut_short =
          record.status == "censored" && record.readiness_seconds.value_or(allowed) < allowed;
      if (went_on || cut_short) return fmt::format("its budget was not {} seconds", *seconds);
    }
    if (receipts_.are_kept() && !has_receipt(record)) {
      return fmt::format(
          "{} does not list it, so it was edited or copied in. Only `tourney merge` "
          "joins folders",
          receipts::file_name);
    }
    return {};
  }

  std::optional<run_record> load_or_leave_out(run_key const& key) {
    try {
      return load(key, run_phase::finished);
    } catch (unusable_record const& fault) {
      fmt::print(stderr, "{}\n  That run is left out; resuming the campaign repeats it.\n",
                 fault.what());
      return std::nullopt;
    }
  }

  manifest plan_;
  record_store store_;
  receipts receipts_;
};

/// All of a campaign's results but its runs.
inline study_results outline_of(manifest const& plan) {
  std::vector<std::string> gpus;
  for (auto const& subject : plan.workloads) {
    bool const listed = std::find(gpus.begin(), gpus.end(), subject.gpu) != gpus.end();
    if (!listed && !subject.gpu.empty()) gpus.push_back(subject.gpu);
  }
  return {.runs = {},
          .arms = plan.arms,
          .mode = plan.mode,
          .gpu = fmt::format("{}", fmt::join(gpus, ", ")),
          .planned_runs = static_cast<int>(plan.planned_runs()),
          .workloads = plan.workloads,
          .controls = plan.controls};
}

}  // namespace tourney::detail
