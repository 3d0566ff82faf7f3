#pragma once

// Slow to compile: include it from .ipp files only.

#include <cmath>
#include <string>
#include <vector>

#include "tourney/records/entry_stream.hpp"
#include "tourney/records/file_format.hpp"
#include "tourney/records/listed_configs.hpp"
#include "tourney/records/t4_results.hpp"
#include "tourney/search/json.hpp"

namespace tourney::detail {

inline constexpr file_format landscape_format{"tourney landscape"};

/// What T4 has no place for goes under this top-level key.
inline constexpr char const* own_landscape_key = "tourney";

// clang-format off
struct stored_knob {
  BOOST_HANA_DEFINE_STRUCT(stored_knob,
    (std::string, name),
    (std::string, text),
    (bool, compiled),
    (std::vector<json>, values),
    (std::vector<std::string>, labels));  // As their author wrote them, which prompts quote.
};

/// Its "default" config goes beside these: that word cannot name a field.
struct landscape_description {
  BOOST_HANA_DEFINE_STRUCT(landscape_description,
    (tourney::workload, workload),
    (std::vector<stored_knob>, knobs),
    (std::string, timing),
    (std::string, toolkit));
};
// clang-format on

inline json landscape_head(landscape const& recorded) {
  auto const& space = recorded.workload.space;
  landscape_description described{recorded.workload, {}, recorded.timing, recorded.toolkit};
  for (auto const& knob : space.knobs()) {
    auto& stored =
        described.knobs.emplace_back(stored_knob{knob.name, knob.text, knob.compiled, {}, {}});
    for (auto const& value : knob.values) {
      stored.values.push_back(value_json(value));
      stored.labels.push_back(value.text);
    }
  }
  json own = landscape_format.write(described);
  own["default"] = space.default_config() ? config_json(space, *space.default_config()) : json();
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

inline std::vector<knob_info> read_own_knobs(std::vector<stored_knob> const& list) {
  std::vector<knob_info> knobs;
  for (auto const& stored : list) {
    if (stored.labels.size() != stored.values.size()) throw error(stored.name + " lacks a label");
    auto& knob = knobs.emplace_back(knob_info{stored.name, stored.text, {}, stored.compiled});
    for (std::size_t at = 0; at < stored.values.size(); ++at) {
      knob.values.emplace_back(read_knob_value(stored.values[at], at)).text = stored.labels[at];
    }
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
  auto const described = landscape_format.read<landscape_description>(own, "it");
  landscape recorded{described.workload, {}, true, described.timing, described.toolkit};
  auto knobs = read_own_knobs(described.knobs);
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
