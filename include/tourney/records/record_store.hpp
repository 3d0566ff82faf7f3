#pragma once

// Slow to compile: include it from .ipp files only.

#include <optional>
#include <string>
#include <utility>

#include "tourney/records/file_format.hpp"
#include "tourney/records/run_record.hpp"
#include "tourney/search/json.hpp"

namespace tourney::detail {

inline constexpr file_format run_format{"tourney run"};

struct run_key {
  std::string workload;
  std::string arm;
  int repetition = 1;
};

/// A run is `searched` when its arm has chosen, and `finished` when its block's winners have been
/// timed together.
enum class run_phase { searched, finished };

/// A file that its run can make again, unlike one of an `other_version`.
struct unusable_record : error {
  using error::error;
};

/// The run files of a campaign folder. `campaign_records` ties them to its manifest.
class record_store {
 public:
  explicit record_store(fs::path folder, durability keep = durability::synced)
      : folder_(std::move(folder)), keep_(keep) {}

  [[nodiscard]] fs::path path(run_key const& key, run_phase phase) const {
    return folder_ / "runs" / file_name_for(key.workload) /
           fmt::format("{}-{}{}.json", key.repetition, file_name_for(key.arm),
                       phase == run_phase::searched ? ".searched" : "");
  }

  void save(run_record const& record, run_phase phase) const {
    run_key const key{record.workload, record.arm, record.repetition};
    run_format.save(path(key, phase), record, -1, keep_);
    if (phase == run_phase::finished) fs::remove(path(key, run_phase::searched));
  }

  /// Empty if there is no such record. A damaged one is an `unusable_record` that names its file.
  [[nodiscard]] std::optional<run_record> load(run_key const& key, run_phase phase) const {
    std::string const file = path(key, phase);
    if (!fs::exists(file)) return std::nullopt;
    run_record record{};
    try {
      record = run_format.load<run_record>(file);
    } catch (other_version const&) {
      throw;
    } catch (error const& damage) {
      throw unusable_record(damage.what());
    }
    if (record.workload != key.workload || record.arm != key.arm ||
        record.repetition != key.repetition) {
      throw unusable_record(file + " holds the record of another run");
    }
    return record;
  }

  /// Keeps a record under another name, and gives that.
  [[nodiscard]] fs::path set_aside(run_key const& key, run_phase phase) const {
    fs::path aside = path(key, phase);
    while (fs::exists(aside)) aside += ".damaged";
    fs::rename(path(key, phase), aside);
    return aside;
  }

 private:
  fs::path folder_;
  durability keep_;
};

}  // namespace tourney::detail
