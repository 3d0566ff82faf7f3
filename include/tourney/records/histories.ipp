#pragma once

#include <map>

#include "tourney/records/campaign_records.hpp"
#include "tourney/records/histories.hpp"
#include "tourney/records/landscape_file.hpp"
#include "tourney/records/manifest.hpp"
#include "tourney/records/space_lister.hpp"
#include "tourney/records/tuning_store.hpp"

namespace tourney::detail {

/// Gathers lines of ledgers, whose configs are JSON, into a history.
class ledger_reader {
 public:
  void add(attempt_record const& line, bool fresh) {
    if (line.config.empty()) return;
    auto [known, is_new] = ids_.try_emplace(line.config);
    if (is_new) {
      json const values = encode(line.config);
      if (!configs_) configs_.emplace(keys_of(values));
      known->second = configs_->add(values);
    }
    seen_.push_back({known->second, {.status = line.outcome, .us = line.us.value_or(0)}, fresh});
  }

  void add(run_record const& record) {
    for (auto const& line : record.attempts) add(line, false);
    auto const end = record.correct ? outcome::measured : outcome::wrong;
    add({"", record.selected_config, end, record.selected_us, 0, ""}, true);
  }

  [[nodiscard]] bool empty() const { return seen_.empty(); }

  history finish(workload subject, std::string const& origin) && {
    if (configs_) subject.space = configs_->space();
    return {std::move(subject), std::move(seen_), origin};
  }

 private:
  std::optional<space_lister> configs_;
  std::map<std::string, config> ids_;
  std::vector<observation> seen_;
};

TOURNEY_ENTRY std::vector<history> histories_of(study_results const& campaign,
                                                std::string const& origin) {
  std::map<std::string, ledger_reader> readers;
  decoding(origin, [&] {
    for (auto const& record : campaign.runs) readers[record.workload].add(record);
  });
  std::vector<history> all;
  for (auto const& subject : campaign.workloads) {
    auto& reader = readers[subject.id];
    if (!reader.empty()) all.push_back(std::move(reader).finish(subject, origin));
  }
  return all;
}

TOURNEY_ENTRY history history_of(tuning_record const& tuning, std::string const& origin) {
  ledger_reader reader;
  decoding(origin, [&] {
    for (auto const& line : tuning.finals) reader.add(line, true);
    if (!tuning.run) return;
    for (auto const& line : tuning.run->attempts) reader.add(line, false);
  });
  return std::move(reader).finish(tuning.workload, origin);
}

TOURNEY_ENTRY void read_histories(fs::path const& path, std::function<void(history)> const& visit) {
  std::string const name = fs::canonical(path).filename();
  if (fs::exists(path / manifest::file_name)) {
    campaign_records stored(path);
    std::string const origin = stored.plan().mode + " campaign " + name;
    for (auto const& subject : stored.plan().workloads) {
      ledger_reader reader;
      stored.for_each_run({subject.id}, stored.plan().arms, [&](run_record const& record) {
        decoding(origin, [&] { reader.add(record); });
      });
      if (!reader.empty()) visit(std::move(reader).finish(subject, origin));
    }
  } else if (auto const shelves = shelves_in(path, "time"); !shelves.empty()) {
    for (auto const& shelf : shelves) {
      for (auto const& tuning : read_shelf(shelf)) visit(history_of(tuning, "tunings " + name));
    }
  } else {
    for (auto const& file : landscape_files(path)) {
      auto const recorded = read_landscape(file);
      visit(
          {recorded.workload, observations_of(recorded), "landscape " + file.filename().string()});
    }
  }
}

}  // namespace tourney::detail
