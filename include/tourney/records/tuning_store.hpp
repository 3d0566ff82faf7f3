#pragma once

// Slow to compile: include it from .ipp files only.

#include <algorithm>
#include <string>
#include <vector>

#include "tourney/records/file_format.hpp"
#include "tourney/records/tuning_record.hpp"
#include "tourney/search/json.hpp"

namespace tourney::detail {

/// Version 1 has no ledger, and of the finals only the winner's value.
inline void upgrade_tuning(json& object, int /*from*/) {
  json_text const winner = to_text(object.at("leaders").at(0));
  object["finals"].push_back(encode(record_of("finals", winner, {.us = object.at("value")}, 0)));
}

inline constexpr file_format tuning_format{"tourney tuning", 1, 2, upgrade_tuning};

/// Results for one GPU model and one objective are kept together.
inline fs::path shelf_of(fs::path const& store, std::string gpu, std::string const& objective) {
  std::replace(gpu.begin(), gpu.end(), ' ', '_');
  return store / file_name_for(gpu) / file_name_for(objective);
}

/// That of each GPU model with results for the objective.
inline std::vector<fs::path> shelves_in(fs::path const& store, std::string const& objective) {
  std::vector<fs::path> shelves;
  for (auto const& gpu : files_in(store, {""})) {
    if (auto shelf = gpu / file_name_for(objective); fs::is_directory(shelf)) {
      shelves.push_back(std::move(shelf));
    }
  }
  return shelves;
}

inline void write_tuning(fs::path const& shelf, tuning_record const& tuning) {
  tuning_format.save(shelf / (file_name_for(tuning.workload.id) + ".json"), tuning, 1);
}

/// In order of name. A damaged file is an error, so that it is neither overwritten nor left out.
inline std::vector<tuning_record> read_shelf(fs::path const& shelf) {
  std::vector<tuning_record> tunings;
  for (auto const& path : files_in(shelf, {".json"})) {
    try {
      tunings.push_back(tuning_format.load<tuning_record>(path));
      if (tunings.back().leaders.empty()) throw error(path.string() + " names no winner");
    } catch (other_version const&) {
      throw;
    } catch (error const& damage) {
      throw error(fmt::format("{}\nRemove it, and tune that shape again.", damage.what()));
    }
  }
  return tunings;
}

}  // namespace tourney::detail
