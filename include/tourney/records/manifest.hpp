#pragma once

// Slow to compile: include it from .ipp files only.

#include <fmt/ranges.h>

#include <map>
#include <string>
#include <vector>

#include "tourney/search/space_json.hpp"
#include "tourney/support/digest.hpp"
#include "tourney/support/files.hpp"

namespace tourney::detail {

/// Everything that shapes a result, by name.
using controls = std::map<std::string, std::string>;

inline std::string short_digest(std::string_view bytes) { return sha256(bytes).substr(0, 16); }

inline std::string space_digest(search_space const& space) {
  std::string bytes = to_text(knobs_json(space));
  for (config id = 0; id < space.size(); ++id) {
    for (level const at : space.levels(id)) bytes += {char(at & 0xff), char(at >> 8)};
  }
  if (auto const preferred = space.default_config()) bytes += space.describe(*preferred);
  return short_digest(bytes);
}

inline controls controls_of(workload const& subject) {
  return {{"space of " + subject.id, space_digest(subject.space)},
          {"kernel source of " + subject.id, short_digest(subject.source)},
          {"types of " + subject.id, subject.types},
          {"checks of " + subject.id, subject.checks},
          {"GPU model of " + subject.id, subject.gpu}};
}

/// Throws, naming each control that differs. `origin` holds the `stored` ones.
inline void require_same_controls(controls const& stored, controls const& now,
                                  std::string const& origin, std::string_view way_out) {
  if (stored == now) return;
  std::vector<std::string> changed;
  std::vector<std::string> added_or_dropped;
  for (auto const& [name, value] : now) {
    auto const old = stored.find(name);
    if (old == stored.end()) {
      added_or_dropped.push_back(fmt::format("{}: new", name));
    } else if (old->second != value) {
      changed.push_back(fmt::format("{}: was {:.100}, is {:.100}", name, old->second, value));
    }
  }
  for (auto const& entry : stored) {
    if (!now.contains(entry.first)) added_or_dropped.push_back(entry.first + ": gone");
  }
  // A changed list of workloads or arms implies the controls that come and go with them.
  auto& named = changed.empty() ? added_or_dropped : changed;
  constexpr std::size_t most_named = 40;
  if (auto const count = named.size(); count > most_named) {
    named.resize(most_named);
    named.push_back(fmt::format("and {} more", count - most_named));
  }
  throw error(fmt::format("{} was made under other controls:\n  {}\n{}", origin,
                          fmt::join(named, "\n  "), way_out));
}

/// study_manifest.json: what a campaign is, fixed before its first run.
struct manifest {
  static constexpr file_format format{"tourney campaign", 1};
  static constexpr char const* file_name = "study_manifest.json";

  detail::controls controls;
  std::string mode;
  std::vector<std::string> arms;
  int repetitions = 0;
  std::vector<workload> workloads;  ///< Without their spaces.

  [[nodiscard]] std::size_t planned_runs() const {
    return workloads.size() * arms.size() * repetitions;
  }
};

inline void write_manifest(fs::path const& folder, manifest const& plan) {
  json object = manifest::format.header();
  object.update({{"config_hash", sha256(to_text(plan.controls))},
                 {"mode", plan.mode},
                 {"arms", plan.arms},
                 {"repetitions", plan.repetitions},
                 {"total_run_units", plan.planned_runs()},
                 {"controls", plan.controls}});
  json& workloads = object["workloads"] = json::array();
  for (auto const& subject : plan.workloads) workloads.push_back(description_json(subject));
  publish(folder / manifest::file_name, to_text(object, 1) + '\n');
}

inline manifest read_manifest(fs::path const& folder) {
  std::string const path = folder / manifest::file_name;
  if (!fs::exists(path)) {
    throw error(fmt::format("{} is not a campaign folder: it has no {}", folder.string(),
                            manifest::file_name));
  }
  json const object = parse_json(read_file(path), path);
  manifest::format.require(object, path);
  return decoding(path, [&] {
    manifest plan{object.at("controls").get<controls>(),
                  object.at("mode"),
                  object.at("arms").get<std::vector<std::string>>(),
                  object.at("repetitions"),
                  {}};
    for (auto const& entry : object.at("workloads")) {
      plan.workloads.push_back(read_description(entry));
    }
    return plan;
  });
}

}  // namespace tourney::detail
