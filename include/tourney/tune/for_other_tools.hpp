#pragma once

// Slow to compile: include it from .ipp files only.

#include <algorithm>
#include <map>
#include <string>
#include <vector>

#include "tourney/records/own_landscape.hpp"
#include "tourney/records/tuning_store.hpp"
#include "tourney/support/output_guard.hpp"

// A tuning in the forms that a compiler and other tuners take.

namespace tourney::detail {

/// As in "-Dtile=32 -Dpadded=true", quoted for a shell.
inline std::string macro_flags(search_space const& space, config id) {
  std::string flags;
  for (std::size_t at = 0; at < space.knobs().size(); ++at) {
    std::string const& text = space.value(id, at).text;
    bool const plain = text.find_first_of(" !\"#$&'()*;<>?[\\]^`{|}~") == std::string::npos;
    std::string quoted;
    for (char const letter : text) quoted += letter == '\'' ? "'\\''" : std::string(1, letter);
    flags += fmt::format("{}-D{}={}", flags.empty() ? "" : " ", space.knobs()[at].name,
                         plain ? text : '\'' + quoted + '\'');
  }
  return flags;
}

/// Each config that was tried, in order, with the time of the finals where it was in them.
inline json t4_of(tuning_record const& tuning, search_space const& space) {
  landscape tried{.workload = {}, .results = {}, .has_costs = false};
  std::vector<level> table;
  std::map<config, std::size_t> rows;
  for (auto const* lines : {tuning.run ? &tuning.run->attempts : &tuning.finals, &tuning.finals}) {
    for (auto const& line : *lines) {
      if (line.outcome == outcome::invalid || line.outcome == outcome::duplicate) continue;
      config const id = stored_config(space, line.config, "a stored attempt");
      if (rows.emplace(id, rows.size()).second) {
        table.insert(table.end(), space.levels(id).begin(), space.levels(id).end());
        tried.results.push_back({.compile_seconds = line.compile_seconds.value});
      }
      measurement& result = tried.results[rows[id]];
      result.status = line.outcome;
      result.us = line.us.value_or(0);
      result.message = line.message;
    }
  }
  tried.workload.space = search_space(space.knobs(), std::move(table));
  json results = json::array();
  for (config row = 0; row < tried.results.size(); ++row) {
    results.push_back(landscape_entry(tried, row));
    for (char const* unknown : {"samples", "spread"}) results.back().erase(unknown);
  }
  return {{"schema_version", "1.0.0"},
          {"metadata", {{"timeunit", "microseconds"}}},
          {"results", std::move(results)}};
}

/// Writes the stored tuning for time beside its shelf, and gives the path.
inline fs::path write_t4(fs::path const& store, workload const& subject) {
  fs::path const shelf = shelf_of(store, subject.gpu, "time");
  std::string const name = file_name_for(subject.id);
  fs::path path = shelf.parent_path() / (name + ".t4.json");
  require_own_output(path, "T4 results", [](std::string_view bytes) {
    return bytes.starts_with("{\n \"schema_version\"");
  });
  auto const tuning = tuning_format.load<tuning_record>(shelf / (name + ".json"));
  publish(path, to_text(t4_of(tuning, subject.space), 1) + '\n');
  return path;
}

}  // namespace tourney::detail
