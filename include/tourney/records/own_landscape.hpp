#pragma once

// Slow to compile: include it from .ipp files only.

#include <algorithm>
#include <cmath>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "tourney/records/entry_stream.hpp"
#include "tourney/records/file_format.hpp"
#include "tourney/records/listed_configs.hpp"
#include "tourney/records/t4_results.hpp"
#include "tourney/search/json.hpp"

namespace tourney::detail {

/// Version 1 listed its results in order. Its costs were elsewhere too: see `cost_us_of`.
inline constexpr file_format landscape_format{"tourney landscape", 1, 2,
                                              [](json& own, int /*from*/) { own["first"] = 0; }};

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
    (std::string, toolkit),
    (long long, first));  // The config that is listed first. The others follow in order.
};
// clang-format on

inline json landscape_head(landscape const& recorded, config first) {
  auto const& space = recorded.workload.space;
  landscape_description described{recorded.workload, {}, recorded.timing, recorded.toolkit, first};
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

/// Every part that T4 has, since its readers add them all up. A sweep does not search, and the
/// check is not timed apart. Of the samples, only the median is kept.
inline json times_json(measurement const& result, long long cost_us) {
  double const launch = result.ok() ? result.us : 0;
  auto const compile_us = std::llround(result.compile_seconds * 1e6);
  return {{"compilation", compile_us},
          {"runtimes", result.ok() ? json::array({launch}) : json::array()},
          {"framework", std::max(0LL, cost_us - compile_us - std::llround(launch))},
          {"search_algorithm", 0},
          {"validation", 0}};
}

inline json landscape_entry(landscape const& recorded, config id) {
  auto const& result = recorded.results[id];
  auto const cost_us = std::llround(result.cost_seconds * 1e6);
  json entry{{"configuration", config_json(recorded.workload.space, id)},
             {"times", times_json(result, cost_us)},
             {"invalidity", t4_invalidity(result)},
             {"correctness", result.ok() ? 1 : 0},
             {"objectives", json::array({"time"})}};
  entry["measurements"].push_back(
      {{"name", "time"},
       {"value", result.ok() ? json(result.us) : json(name_of(result.status))},
       {"unit", "microseconds"}});
  if (recorded.has_costs) entry["cost"] = cost_us;
  entry["samples"] = result.samples;
  entry["spread"] = result.spread;
  if (!result.message.empty()) entry["message"] = result.message;
  return entry;
}

/// One config a line, so that the file can be searched and compared with line tools.
inline std::string own_landscape_text(landscape const& recorded) {
  // autotuning_methodology refuses a file whose first result is a failure.
  auto const& results = recorded.results;
  auto const correct = std::find_if(results.begin(), results.end(), std::mem_fn(&measurement::ok));
  auto const first = static_cast<config>(correct == results.end() ? 0 : correct - results.begin());
  std::string text = to_text(landscape_head(recorded, first));
  text.pop_back();
  text += R"(,"results":[)";
  for (config line = 0; line < results.size(); ++line) {
    config const id = line == 0 ? first : line - (line <= first ? 1 : 0);
    text.append(line == 0 ? "\n" : ",\n").append(to_text(landscape_entry(recorded, id)));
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

inline std::optional<double> cost_us_of(json const& entry, int version) {
  return version == 1 ? optional_at<double>(entry.at("times"), "framework")
                      : optional_at<double>(entry, "cost");
}

inline measurement read_own_result(json const& entry) {
  json const measured = t4_measurement(entry, "time");
  json const& time = measured.at("value");
  auto const failed = t4_failure(entry);
  auto result = failed ? failure(failed->status, "")
                       : listed_result(time, microseconds_per(unit_of(measured)), {});
  if (!result.ok() && time.is_string()) {
    result.status = outcome_named(time.get<std::string>()).value_or(result.status);
    if (result.ok()) throw error("a config is marked as measured, and has no time");
  }
  result.samples = entry.at("samples");
  result.spread = entry.at("spread");
  result.message = entry.value("message", result.message);
  return result;
}

/// Moves the first row, of `width` items, to be row number `row`.
template <class Item>
void move_head(std::vector<Item>& rows, std::size_t width, std::size_t row) {
  std::rotate(rows.begin(), rows.begin() + width, rows.begin() + (row + 1) * width);
}

inline landscape read_own_landscape(results_text const& file) {
  json const& own = file.head().at(own_landscape_key);
  auto const described = landscape_format.read<landscape_description>(own, "it");
  int const version = landscape_format.version_of(own, "it");
  landscape recorded{described.workload, {}, true, described.timing, described.toolkit};
  auto knobs = read_own_knobs(described.knobs);
  std::vector<level> table;
  file.for_each_entry([&](json const& entry) {
    append_levels(table, knobs, entry.at("configuration"));
    auto const cost_us = cost_us_of(entry, version);
    auto& result = recorded.results.emplace_back(read_own_result(entry));
    result.cost_seconds = std::max(0.0, cost_us.value_or(0)) / 1e6;
    result.compile_seconds = std::min(
        result.cost_seconds, sum_of_keys(entry.value("times", json()), {"compilation"}) / 1e6);
    recorded.has_costs = recorded.has_costs && cost_us;
  });
  if (auto const first = static_cast<std::size_t>(described.first); first > 0) {
    if (first >= recorded.results.size()) throw error("some of its results are missing");
    move_head(recorded.results, 1, first);
    move_head(table, knobs.size(), first);
  }
  std::vector<level> preferred;
  if (!own.at("default").is_null()) append_levels(preferred, knobs, own.at("default"));
  auto const& space = recorded.workload.space =
      search_space(std::move(knobs), std::move(table), preferred);
  if (space.size() != recorded.results.size()) throw error("it names no knobs");
  for (config id = 0; id < space.size(); ++id) {
    if (space.find(space.levels(id)) != id) {
      throw error(
          fmt::format("it lists {} twice; remove the line that is wrong", space.describe(id)));
    }
  }
  return recorded;
}

}  // namespace tourney::detail
