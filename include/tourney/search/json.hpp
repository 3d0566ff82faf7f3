#pragma once

// Slow to compile: include it from .ipp files only.

#include <algorithm>
#include <cmath>
#include <string>
#include <variant>
#include <vector>

#include "tourney/search/measurement.hpp"
#include "tourney/search/notes.hpp"
#include "tourney/search/workload.hpp"
#include "tourney/support/codec.hpp"

// These are public types, whose headers must not cost a study's source the time of Hana's. So their
// fields are named here. A workload is stored without its space.
BOOST_HANA_ADAPT_STRUCT(tourney::workload, id, family, summary, types, shape, gpu, checks, rules,
                        source);
BOOST_HANA_ADAPT_STRUCT(tourney::measurement, status, us, samples, spread, cost_seconds, message);
BOOST_HANA_ADAPT_STRUCT(tourney::detail::run_notes, provider_requests, input_tokens, output_tokens,
                        truncated_replies, unusable_replies, llm_wait_missing, model, tier,
                        decision, neighbours);

namespace tourney::detail {

inline json value_json(knob_value const& value) {
  if (value.is == knob_value::kind::name) return value.text;
  if (value.is == knob_value::kind::boolean) return value.number != 0;
  bool const exact = std::abs(value.number) < 0x1p53;
  if (!exact && json::accept(value.text)) return json::parse(value.text);
  bool const whole = exact && value.number == std::trunc(value.number);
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

inline json_text config_text(search_space const& space, config id) {
  return to_text(config_json(space, id));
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

template <>
struct codec<std::vector<dimension>> {
  static json write(std::vector<dimension> const& shape) {
    json stored = json::object();
    for (auto const& [name, extent] : shape) stored[name] = extent;
    return stored;
  }

  static void read(json const& stored, std::vector<dimension>& shape) {
    for (auto const& side : stored.items()) {
      shape.push_back({side.key(), decode<long long>(side.value())});
    }
  }
};

/// Also accepts a value in quotes, and 0 or 1 for a boolean: neither is ambiguous.
inline std::optional<level> find_level(knob_info const& knob, json const& given) {
  double const number = given.is_number() ? given.get<double>() : HUGE_VAL;
  bool const is_exact = std::abs(number) < 0x1p53;
  auto const at =
      std::find_if(knob.values.begin(), knob.values.end(), [&](knob_value const& value) {
        if (is_exact && value.number != number) return false;  // Spares a long range its JSON.
        if (given.is_string()) return given.get_ref<std::string const&>() == value.text;
        if (given.is_number() && value.is == knob_value::kind::boolean)
          return given == value.number;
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

/// The same for one that was stored, which `what` names in the error.
inline config stored_config(search_space const& space, json_text const& text,
                            std::string const& what) {
  auto const found = find_config(space, encode(text));
  if (auto const* const reason = std::get_if<std::string>(&found)) {
    throw error(fmt::format("{} is damaged: {}", what, *reason));
  }
  return std::get<config>(found);
}

}  // namespace tourney::detail
