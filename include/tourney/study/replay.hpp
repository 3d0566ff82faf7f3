#pragma once

// Slow to compile: include it from .ipp files only.

#include <algorithm>
#include <iterator>
#include <memory>
#include <vector>

#include "tourney/study/campaign.hpp"
#include "tourney/records/landscape_file.hpp"
#include "tourney/records/manifest.hpp"
#include "tourney/support/parallel.hpp"

namespace tourney::detail {

/// `path` itself, or if it is a folder, its .json and .json.gz files in order of name.
inline std::vector<fs::path> landscape_files(fs::path const& path) {
  if (!fs::is_directory(path)) return {path};
  std::vector<fs::path> files;
  for (auto const& entry : fs::directory_iterator(path)) {
    std::string const name = entry.path().filename();
    if (name.ends_with(".json") || name.ends_with(".json.gz")) files.push_back(entry.path());
  }
  if (files.empty()) {
    throw error(path.string() + " holds no landscape; a study's `sweep` command records them");
  }
  std::sort(files.begin(), files.end());
  return files;
}

inline std::string results_digest(landscape const& recorded) {
  std::string bytes;
  for (auto const& result : recorded.results) {
    fmt::format_to(std::back_inserter(bytes), "{} {} {}\n", name_of(result.status), result.us,
                   result.cost_seconds);
  }
  return short_digest(bytes);
}

/// A campaign, still without arms, whose attempts are answered from these files.
inline campaign replay_of(std::vector<fs::path> const& files) {
  struct replayed {
    explicit replayed(landscape read) : recorded(std::move(read)) {}
    landscape recorded;
    replay_evaluator measurer{recorded};
  };
  std::vector<std::shared_ptr<replayed>> all(files.size());
  parallel_for(files.size(), [&](std::size_t at) {
    all[at] = std::make_shared<replayed>(read_landscape(files[at]));
  });

  campaign plan;
  plan.time = timekeeping::replayed;
  for (std::size_t at = 0; at < all.size(); ++at) {
    landscape const& recorded = all[at]->recorded;
    std::string const& id = recorded.workload.id;
    if (!plan.controls.emplace("landscape of " + id, results_digest(recorded)).second) {
      throw error(fmt::format("{} is a second landscape of {}; leave one out, or rename it",
                              files[at].string(), id));
    }
    plan.venues.push_back({recorded.workload,
                           std::shared_ptr<evaluator>(all[at], &all[at]->measurer),
                           recorded.results[*recorded.optimum()].us, recorded.has_costs});
  }
  return plan;
}

}  // namespace tourney::detail
