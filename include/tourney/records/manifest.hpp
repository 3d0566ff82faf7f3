#pragma once

// Slow to compile: include it from .ipp files only.

#include <string>
#include <vector>

#include "tourney/records/controls.hpp"
#include "tourney/records/file_format.hpp"

namespace tourney::detail {

inline constexpr file_format manifest_format{"tourney campaign"};
inline constexpr std::size_t max_manifest_bytes = 192 * mebibyte;

// clang-format off
/// How a campaign grew.
struct extension {
  BOOST_HANA_DEFINE_STRUCT(extension,
    (std::string, earlier_hash),  // The runs from before have their receipts under it.
    (std::vector<std::string>, added_arms),
    (std::vector<std::string>, added_workloads),
    (int, added_repetitions));
};
// clang-format on

/// What a campaign is. It is fixed before its first run, and can then only be extended.
struct manifest {
  static constexpr char const* file_name = "study_manifest.json";

  // clang-format off
  BOOST_HANA_DEFINE_STRUCT(manifest,
    (std::string, config_hash),  // Of the controls.
    (std::string, mode),
    (std::vector<std::string>, arms),
    (int, repetitions),
    (std::size_t, total_run_units),
    (detail::controls, controls),
    (std::vector<workload>, workloads),
    (sparse_list<extension>, extensions));
  // clang-format on

  [[nodiscard]] std::size_t planned_runs() const {
    return workloads.size() * arms.size() * repetitions;
  }

  [[nodiscard]] std::vector<std::string> workload_ids() const {
    std::vector<std::string> ids;
    ids.reserve(workloads.size());
    for (auto const& subject : workloads) ids.push_back(subject.id);
    return ids;
  }
};

inline void write_manifest(fs::path const& folder, manifest plan) {
  plan.config_hash = sha256(to_text(plan.controls));
  plan.total_run_units = plan.planned_runs();
  std::string const text = to_text(manifest_format.write(plan), 1) + '\n';
  // What could not be read back must not be started.
  refuse_costly_json(text, "this campaign's manifest");
  if (text.size() > max_manifest_bytes) {
    throw error(fmt::format("this campaign's manifest would pass the limit of {} MiB; split it",
                            max_manifest_bytes / mebibyte));
  }
  publish(folder / manifest::file_name, text);
}

inline manifest read_manifest(fs::path const& folder) {
  if (!fs::exists(folder / manifest::file_name)) {
    throw error(fmt::format("{} is not a campaign folder: it has no {}", folder.string(),
                            manifest::file_name));
  }
  auto plan = manifest_format.load<manifest>(folder / manifest::file_name);
  if (plan.repetitions < 1) {
    throw error((folder / manifest::file_name).string() + " is damaged: it has no repetitions");
  }
  return plan;
}

}  // namespace tourney::detail
