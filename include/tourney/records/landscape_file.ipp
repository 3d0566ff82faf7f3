#pragma once

#include <fmt/ranges.h>

#include <cstdio>
#include <string>

#include "tourney/records/entry_stream.hpp"
#include "tourney/records/kernel_tuner_cache.hpp"
#include "tourney/records/landscape_file.hpp"
#include "tourney/records/own_landscape.hpp"
#include "tourney/records/t4_results.hpp"

namespace tourney::detail {

inline listed_landscape decode_landscape(results_text const& file, std::string const& id) {
  json const& head = file.head();
  if (head.contains(own_landscape_key)) return {read_own_landscape(file)};
  if (head.contains("cache") && head.contains("tune_params_keys")) return read_cache(file, id);
  if (head.contains("results") && head["results"].is_array()) return read_t4(file, id);
  throw error("it is in another format: neither a Kernel Tuner cache nor T4 results");
}

inline void require_good_config(landscape const& recorded) {
  if (recorded.optimum()) return;
  auto const& results = recorded.results;
  throw error(fmt::format("it has no good config among the {} that it lists{}{:.200}",
                          results.size(), results.empty() ? "" : "; the first failed with: ",
                          results.empty() ? "" : results[0].message));
}

inline void tell_of_other_objectives(listed_landscape const& listed, fs::path const& path) {
  if (listed.objectives.empty() || listed.objectives == std::vector{listed.time_name}) return;
  // As JSON, so that a name holds no control characters.
  fmt::print(stderr,
             "Note: {} was tuned for {:.200}. Here its {:.80} is minimised, and nothing else.\n",
             path.string(), to_text(listed.objectives), to_text(listed.time_name));
}

TOURNEY_ENTRY landscape read_landscape(fs::path const& path) {
  constexpr std::size_t max_bytes = 512 * mebibyte;
  std::string bytes = read_file(path, max_bytes);
  std::string const name = path.filename().string();
  auto const refusal = [&](std::string_view cause) {
    return error(fmt::format("cannot read the landscape {}: {}", path.string(), cause));
  };
  try {
    auto listed =
        decode_landscape(results_text(std::move(bytes)), name.substr(0, name.find('.', 1)));
    require_good_config(listed.recorded);
    tell_of_other_objectives(listed, path);
    return std::move(listed.recorded);
  } catch (error const& failure) {
    throw refusal(failure.what());
  } catch (json::exception const& failure) {
    throw refusal(fmt::format("it is damaged, or in another format: {}", cause_of(failure)));
  }
}

TOURNEY_ENTRY std::vector<fs::path> landscape_files(fs::path const& path) {
  if (!fs::is_directory(path)) return {path};
  auto files = files_in(path, {".json", ".json.gz"});
  if (!files.empty()) return files;
  throw error(path.string() +
              " holds no landscape: no file in it ends in .json or .json.gz. A study's `sweep` "
              "command records them");
}

TOURNEY_ENTRY fs::path landscape_path(fs::path const& folder, std::string const& workload_id) {
  std::string const name = file_name_for(workload_id) + ".t4.json";
  return folder / (fs::exists(folder / (name + ".gz")) ? name + ".gz" : name);
}

TOURNEY_ENTRY void write_landscape(fs::path const& path, landscape const& recorded) {
  publish(path, own_landscape_text(recorded));
}

}  // namespace tourney::detail
