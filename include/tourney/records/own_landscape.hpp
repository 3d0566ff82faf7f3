#pragma once

// Slow to compile: include it from .ipp files only.

#include <cmath>
#include <string>
#include <vector>

#include "tourney/records/entry_stream.hpp"
#include "tourney/records/listed_configs.hpp"
#include "tourney/records/t4_results.hpp"
#include "tourney/search/space_json.hpp"

namespace tourney::detail {

inline constexpr file_format landscape_format{"tourney landscape", 1};

/// What T4 has no place for goes under this top-level key.
inline constexpr char const* own_landscape_key = "tourney";

inline json landscape_head(landscape const& recorded) {
  auto const& space = recorded.workload.space;
  json knobs = knobs_json(space);
  for (std::size_t knob = 0; knob < knobs.size(); ++knob) {
    // Prompts quote a value as its author wrote it, which JSON may print otherwise.
    for (auto const& value : space.knobs()[knob].values)
      knobs[knob]["labels"].push_back(value.text);
  }
  auto const preferred = space.default_config();
  json own = landscape_format.header();
  own.update({{"workload", description_json(recorded.workload)},
              {"knobs", std::move(knobs)},
              {"default", preferred ? config_json(space, *preferred) : json()},
              {"timing", recorded.timing},
              {"toolkit", recorded.toolkit}});
  return {{"schema_version", "1.0.0"},
          {"metadata", {{"timeunit", "microseconds"}}},
          {own_landscape_key, std::move(own)}};
}

inline json landscape_entry(landscape const& recorded, config id) {
  auto const& result = recorded.results[id];
  json entry{{"configuration", config_json(recorded.workload.space, id)},
             {"times", json::object()},
             {"invalidity", t4_invalidities[static_cast<std::size_t>(result.status)]},
             {"correctness", result.ok() ? 1 : 0},
             {"objectives", json::array({"time"})}};
  if (recorded.has_costs) entry["times"]["framework"] = std::llround(result.cost_seconds * 1e6);
  entry["measurements"].push_back(
      {{"name", "time"},
       {"value", result.ok() ? json(result.us) : json(name_of(result.status))},
       {"unit", "microseconds"}});
  entry["samples"] = result.samples;
  entry["spread"] = result.spread;
  if (!result.message.empty()) entry["message"] = result.message;
  return entry;
}

/// One config a line, so that the file can be searched and compared with line tools.
inline std::string own_landscape_text(landscape const& recorded) {
  std::string text = to_text(landscape_head(recorded));
  text.pop_back();
  text += R"(,"results":[)";
  for (config id = 0; id < recorded.results.size(); ++id) {
    text.append(id == 0 ? "\n" : ",\n").append(to_text(landscape_entry(recorded, id)));
  }
  return text + "\n]}\n";
}

inline std::vector<knob_info> read_own_knobs(json const& list) {
  std::vector<knob_info> knobs;
  for (auto const& entry : list) {
    std::vector<knob_value> values;
    for (auto const& value : entry.at("values")) {
      std::size_t const position = values.size();
      values.push_back(read_knob_value(value, position));
      entry.at("labels").at(position).get_to(values.back().text);
    }
    knobs.push_back({entry.at("name"), entry.at("text"), std::move(values), entry.at("compiled")});
  }
  return knobs;
}

inline void append_levels(std::vector<level>& table, std::vector<knob_info> const& knobs,
                          json const& values) {
  for (auto const& knob : knobs) {
    json const& value = values.at(knob.name);
    auto const found = find_level(knob, value);
    if (!found) throw error(fmt::format("{:.80} is not a value of {}", to_text(value), knob.name));
    table.push_back(*found);
  }
}

inline measurement read_own_result(json const& entry) {
  json const& time = entry.at("measurements").at(0).at("value");
  auto result = entry.at("invalidity") == "correct"
                    ? listed_result(time, 1, {})
                    : failure(t4_outcome(entry.at("invalidity").get<std::string>()), "");
  if (!result.ok() && time.is_string()) {
    result.status = outcome_named(time.get<std::string>()).value_or(result.status);
    if (result.ok()) throw error("a config is marked as measured, and has no time");
  }
  result.samples = entry.at("samples");
  result.spread = entry.at("spread");
  result.cost_seconds = sum_of_keys(entry.at("times"), {"framework"}) / 1e6;
  result.message = entry.value("message", result.message);
  return result;
}

inline landscape read_own_landscape(results_text const& file) {
  json const& own = file.head().at(own_landscape_key);
  landscape_format.require(own, "it");
  landscape recorded{.workload = read_description(own.at("workload")),
                     .results = {},
                     .timing = own.at("timing"),
                     .toolkit = own.at("toolkit")};
  auto knobs = read_own_knobs(own.at("knobs"));
  std::vector<level> table;
  file.for_each_entry([&](json const& entry) {
    append_levels(table, knobs, entry.at("configuration"));
    recorded.results.push_back(read_own_result(entry));
    recorded.has_costs = recorded.has_costs && entry.at("times").contains("framework");
  });
  std::vector<level> preferred;
  if (!own.at("default").is_null()) append_levels(preferred, knobs, own.at("default"));
  auto const& space = recorded.workload.space =
      search_space(std::move(knobs), std::move(table), preferred);
  if (space.size() != recorded.results.size()) throw error("it names no knobs");
  for (config id = 0; id < space.size(); ++id) {
    if (space.find(space.levels(id)) != id) throw error("it lists twice " + space.describe(id));
  }
  return recorded;
}

}  // namespace tourney::detail
