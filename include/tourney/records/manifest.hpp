#pragma once

// Slow to compile: include it from .ipp files only.

#include <string>
#include <vector>

#include "tourney/records/controls.hpp"
#include "tourney/records/file_format.hpp"

namespace tourney::detail {

inline constexpr file_format manifest_format{"tourney campaign"};

/// What a campaign is, fixed before its first run.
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
    (std::vector<workload>, workloads));
  // clang-format on

  [[nodiscard]] std::size_t planned_runs() const {
    return workloads.size() * arms.size() * repetitions;
  }
};

inline void write_manifest(fs::path const& folder, manifest plan) {
  plan.config_hash = sha256(to_text(plan.controls));
  plan.total_run_units = plan.planned_runs();
  manifest_format.save(folder / manifest::file_name, plan, 1);
}

inline manifest read_manifest(fs::path const& folder) {
  if (!fs::exists(folder / manifest::file_name)) {
    throw error(fmt::format("{} is not a campaign folder: it has no {}", folder.string(),
                            manifest::file_name));
  }
  return manifest_format.load<manifest>(folder / manifest::file_name);
}

}  // namespace tourney::detail
