#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tourney/study/definition.hpp"
#include "tourney/support/files.hpp"

namespace tourney::detail::t1 {

/// What flags change in a file. The lists hold "NAME=VALUE".
struct file_options {
  std::vector<std::string> settings{};
  std::vector<std::string> inputs{};
  std::vector<std::string> expected{};
  std::string reference_kernel{};
  std::optional<double> tolerance{};
  bool unchecked = false;
  std::string written_for{};
  bool needs_data = true;  ///< Otherwise its data files may be missing.
};

struct adopted_file {
  std::string id;
  std::string tuner;  ///< Whose rules hold.
  std::string checks;
  std::optional<long long> attempts{};  ///< These two are its Budget.
  std::optional<long long> seconds{};
};

/// Makes the file a family of the study, with one workload.
TOURNEY_ENTRY adopted_file adopt_file(study_definition& study, fs::path const& path,
                                      file_options const& options);

struct space_summary {
  search_space knobs_only;  ///< It has no configs.
  double combinations = 1;
  config_count valid;
};

/// From the file's ConfigurationSpace alone.
TOURNEY_ENTRY space_summary summarize_space(fs::path const& path,
                                            std::vector<std::string> const& settings);

}  // namespace tourney::detail::t1

#ifndef TOURNEY_PRECOMPILED
#include "tourney/t1/study.ipp"
#endif
