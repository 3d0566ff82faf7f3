#pragma once

#include <set>

#include "tourney/measure/variant_sources.hpp"
#include "tourney/records/landscape_file.hpp"
#include "tourney/study/replay.hpp"
#include "tourney/study/selection.hpp"
#include "tourney/study/twins.hpp"
#include "tourney/support/parallel.hpp"

namespace tourney::detail {

TOURNEY_ENTRY std::vector<venue> replayed_venues(std::vector<fs::path> const& paths,
                                                 int in_flight) {
  std::vector<fs::path> files;
  for (auto const& path : paths) {
    for (auto& file : landscape_files(path)) files.push_back(std::move(file));
  }
  analysis::require_few_workloads(files.size());
  std::vector<landscape> all(files.size());
  parallel_for(files.size(), [&](std::size_t at) { all[at] = read_landscape(files[at]); });
  auto const twin_of = find_twins(all);
  std::vector<venue> venues;
  std::set<std::string> ids;
  for (std::size_t at = 0; at < all.size(); ++at) {
    landscape& recorded = all[at];
    if (auto const twin = twin_of[at]) {
      fmt::print(stderr, "Leaving out {}: {} holds the same measurements, which count once.\n",
                 files[at].string(), files[*twin].string());
      continue;
    }
    if (!ids.insert(recorded.workload.id).second) {
      throw error(fmt::format("{} is a second landscape of {}; leave one out, or rename it",
                              files[at].string(), recorded.workload.id));
    }
    venues.push_back(
        {recorded.workload, {}, recorded.results[*recorded.optimum()].us, recorded.has_costs});
    venues.back().where = replay_station(std::move(recorded), in_flight);
    if (in_flight > 1 && !venues.back().where.compiler) {
      fmt::print(stderr, "Note: {} records no compile times, so no proposal waits there.\n",
                 files[at].string());
    }
  }
  return venues;
}

TOURNEY_ENTRY std::vector<venue> replayed_venues(study_definition const& study,
                                                 std::vector<std::string> const& patterns,
                                                 fs::path const& folder, int in_flight) {
  if (study.families.empty()) {
    auto venues = replayed_venues({folder}, in_flight);
    std::erase_if(venues, [&](venue const& place) { return !selects(patterns, place.subject.id); });
    if (venues.empty()) throw error(folder.string() + " has no landscape that --workloads matches");
    return venues;
  }
  if (!fs::is_directory(folder)) {
    throw error("--replay takes a folder, and " + folder.string() + " is none");
  }
  auto const available = landscape_files(folder);
  std::vector<fs::path> files;
  for (auto const& subject : select_workloads(study, patterns)) {
    auto const file = std::find_if(available.begin(), available.end(), [&](fs::path const& path) {
      return path.filename().string().starts_with(file_name_for(subject.id) + '.');
    });
    if (file == available.end()) {
      throw error(fmt::format("{} has no landscape of {}; record it with `sweep`, or leave it out",
                              folder.string(), subject.id));
    }
    files.push_back(*file);
  }
  return replayed_venues(files, in_flight);
}

}  // namespace tourney::detail
