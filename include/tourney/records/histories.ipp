#pragma once

#include "tourney/records/campaign_records.hpp"
#include "tourney/records/histories.hpp"
#include "tourney/records/landscape_file.hpp"
#include "tourney/records/ledger_reader.hpp"
#include "tourney/records/manifest.hpp"
#include "tourney/records/tuning_store.hpp"

namespace tourney::detail {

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
