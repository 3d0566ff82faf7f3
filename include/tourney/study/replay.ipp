#pragma once

#include <set>

#include "tourney/measure/variant_sources.hpp"
#include "tourney/records/landscape_file.hpp"
#include "tourney/study/replay.hpp"
#include "tourney/study/selection.hpp"
#include "tourney/support/parallel.hpp"

namespace tourney::detail {

TOURNEY_ENTRY std::vector<venue> replayed_venues(std::vector<fs::path> const& paths) {
  std::vector<fs::path> files;
  for (auto const& path : paths) {
    for (auto& file : landscape_files(path)) files.push_back(std::move(file));
  }
  std::vector<venue> venues(files.size());
  parallel_for(files.size(), [&](std::size_t at) {
    landscape recorded = read_landscape(files[at]);
    venues[at] = {
        recorded.workload, {}, recorded.results[*recorded.optimum()].us, recorded.has_costs};
    venues[at].where = replay_station(std::move(recorded));
  });
  std::set<std::string> ids;
  for (std::size_t at = 0; at < venues.size(); ++at) {
    if (ids.insert(venues[at].subject.id).second) continue;
    throw error(fmt::format("{} is a second landscape of {}; leave one out, or rename it",
                            files[at].string(), venues[at].subject.id));
  }
  return venues;
}

TOURNEY_ENTRY std::vector<venue> replayed_venues(study_definition const& study,
                                                 std::vector<std::string> const& patterns,
                                                 fs::path const& folder) {
  if (study.families.empty()) {
    auto venues = replayed_venues({folder});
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
      throw error(fmt::format(
          "{} has no landscape of {}; record it with `sweep`, or leave it out with --workloads",
          folder.string(), subject.id));
    }
    files.push_back(*file);
  }
  return replayed_venues(files);
}

}  // namespace tourney::detail
