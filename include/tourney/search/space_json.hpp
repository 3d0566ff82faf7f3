#pragma once

// Slow to compile: include it from .ipp files only.

#include <algorithm>
#include <string>
#include <variant>
#include <vector>

#include "tourney/search/workload.hpp"
#include "tourney/support/json.hpp"

namespace tourney::detail {

inline json value_json(knob_value const& value) {
  if (value.is == knob_value::kind::name) return value.text;
  if (value.is == knob_value::kind::boolean) return value.number != 0;
  bool const whole = std::abs(value.number) < 0x1p53 && value.number == std::trunc(value.number);
  return whole ? json(static_cast<long long>(value.number)) : json(value.number);
}

/// As in {"threads": 256, "online": true}.
inline json config_json(search_space const& space, config id) {
  json object = json::object();
  for (std::size_t knob = 0; knob < space.knobs().size(); ++knob) {
    object[space.knobs()[knob].name] = value_json(space.value(id, knob));
  }
  return object;
}

inline json knobs_json(search_space const& space) {
  json list = json::array();
  for (auto const& knob : space.knobs()) {
    json values = json::array();
    for (auto const& value : knob.values) values.push_back(value_json(value));
    list.push_back({{"name", knob.name},
                    {"text", knob.text},
                    {"compiled", knob.compiled},
                    {"values", std::move(values)}});
  }
  return list;
}

/// All of a workload but its space.
inline json description_json(workload const& subject) {
  json shape = json::object();
  for (auto const& [name, extent] : subject.shape) shape[name] = extent;
  return {{"id", subject.id},         {"family", subject.family}, {"summary", subject.summary},
          {"types", subject.types},   {"shape", shape},           {"gpu", subject.gpu},
          {"checks", subject.checks}, {"rules", subject.rules},   {"source", subject.source}};
}

inline workload read_description(json const& object) {
  workload subject;
  object.at("id").get_to(subject.id);
  object.at("family").get_to(subject.family);
  object.at("summary").get_to(subject.summary);
  object.at("types").get_to(subject.types);
  object.at("gpu").get_to(subject.gpu);
  object.at("checks").get_to(subject.checks);
  object.at("rules").get_to(subject.rules);
  object.at("source").get_to(subject.source);
  for (auto const& entry : object.at("shape").items()) {
    subject.shape.push_back({entry.key(), entry.value().get<long long>()});
  }
  return subject;
}

/// Also accepts a value in quotes, and 0 or 1 for a boolean: neither is ambiguous.
inline std::optional<level> find_level(knob_info const& knob, json const& given) {
  auto const at =
      std::find_if(knob.values.begin(), knob.values.end(), [&](knob_value const& value) {
        if (given.is_string()) return given.get_ref<std::string const&>() == value.text;
        if (given.is_number() && value.is != knob_value::kind::name) return given == value.number;
        return given == value_json(value);
      });
  if (at == knob.values.end()) return std::nullopt;
  return static_cast<level>(at - knob.values.begin());
}

/// The config that `object` names, or why it names none.
inline std::variant<config, std::string> find_config(search_space const& space,
                                                     json const& object) {
  if (!object.is_object()) return "a config must be a JSON object";
  auto const& knobs = space.knobs();
  for (auto const& entry : object.items()) {
    auto const is_named = [&](knob_info const& knob) { return knob.name == entry.key(); };
    if (std::none_of(knobs.begin(), knobs.end(), is_named)) {
      return fmt::format("there is no knob \"{:.80}\"", entry.key());
    }
  }
  std::vector<level> levels;
  for (auto const& knob : knobs) {
    auto const given = object.find(knob.name);
    if (given == object.end()) return fmt::format("the knob {} is missing", knob.name);
    auto const found = find_level(knob, *given);
    if (!found) return fmt::format("{:.80} is not a value of {}", to_text(*given), knob.name);
    levels.push_back(*found);
  }
  if (auto const id = space.find(levels)) return *id;
  return "the config breaks a rule of the space";
}

}  // namespace tourney::detail
