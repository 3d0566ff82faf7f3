#pragma once

// Slow to compile: include it from .ipp files only.

#include <algorithm>
#include <string>
#include <vector>

#include "tourney/records/manifest.hpp"
#include "tourney/tune/tuned.hpp"

namespace tourney::detail {

inline constexpr file_format tuning_format{"tourney tuning", 1};

struct stored_tuning {
  tuned result;
  detail::controls controls;
  workload subject;  ///< Without its space.
  json leaders;      ///< The best few configs, the winner first.
};

/// Results for one GPU model and one objective are kept together.
inline fs::path shelf_of(fs::path const& store, std::string gpu, std::string const& objective) {
  std::replace(gpu.begin(), gpu.end(), ' ', '_');
  return store / file_name_for(gpu) / file_name_for(objective);
}

inline fs::path tuning_path(fs::path const& shelf, std::string const& workload_id) {
  return shelf / (file_name_for(workload_id) + ".json");
}

inline void write_tuning(fs::path const& shelf, stored_tuning const& entry) {
  tuned const& result = entry.result;
  json object = tuning_format.header();
  object.update({{"objective", result.objective},
                 {"value", result.value},
                 {"default_value", or_null(result.default_value)},
                 {"attempts", result.attempts},
                 {"failures", result.failures},
                 {"leaders", entry.leaders},
                 {"controls", entry.controls},
                 {"workload", description_json(entry.subject)}});
  publish(tuning_path(shelf, result.workload), to_text(object, 1) + '\n');
}

inline stored_tuning read_tuning(fs::path const& path) {
  json const object = parse_json(read_file(path), path.string());
  tuning_format.require(object, path.string());
  return decoding(path.string(), [&] {
    workload subject = read_description(object.at("workload"));
    tuned result{subject.id,
                 subject.gpu,
                 object.at("objective"),
                 to_text(object.at("leaders").at(0)),
                 object.at("value"),
                 optional_at<double>(object, "default_value"),
                 object.at("attempts"),
                 object.at("failures"),
                 true};
    return stored_tuning{std::move(result), object.at("controls").get<controls>(),
                         std::move(subject), object.at("leaders")};
  });
}

/// In order of name. A damaged file is an error, so that it is neither overwritten nor left out.
inline std::vector<stored_tuning> read_shelf(fs::path const& shelf) {
  std::vector<fs::path> paths;
  if (fs::is_directory(shelf)) paths.assign(fs::directory_iterator(shelf), {});
  std::sort(paths.begin(), paths.end());
  std::vector<stored_tuning> entries;
  for (auto const& path : paths) {
    try {
      if (path.extension() == ".json") entries.push_back(read_tuning(path));
    } catch (error const& damage) {
      throw error(fmt::format("{}\nRemove it, and tune that shape again.", damage.what()));
    }
  }
  return entries;
}

}  // namespace tourney::detail
