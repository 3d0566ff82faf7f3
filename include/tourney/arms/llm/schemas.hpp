#pragma once

// What providers demand of a reply's schema. Slow to compile: include it from .ipp files only.

#include <algorithm>
#include <string>
#include <vector>

#include "tourney/support/http.hpp"
#include "tourney/support/json.hpp"
#include "tourney/support/text.hpp"

namespace tourney::detail {

/// OpenAI refuses a schema with too many enum values, or too long ones. The knobs with the fewest
/// values keep their lists, and the others only their types. The prompt lists every value anyway.
inline std::string within_openai_limits(std::string const& text) {
  constexpr std::size_t max_values = 1000;
  constexpr std::size_t max_letters = 120'000;  // Of all names and values.
  constexpr std::size_t long_list = 250;
  constexpr std::size_t max_letters_of_long_list = 15'000;
  json schema = json::parse(text);
  json::json_pointer const place("/properties/configs/items/properties");
  if (!schema.contains(place)) return text;
  std::vector<json*> knobs;
  std::size_t letters = std::string_view("configs").size();
  for (auto const& knob : schema[place].items()) {
    letters += knob.key().size();
    if (knob.value().contains("enum")) knobs.push_back(&knob.value());
  }
  std::stable_sort(knobs.begin(), knobs.end(), [](json const* a, json const* b) {
    return a->at("enum").size() < b->at("enum").size();
  });
  std::size_t values = 0;
  for (json* const knob : knobs) {
    std::size_t const count = knob->at("enum").size();
    std::size_t const size = to_text(knob->at("enum")).size();
    if (values + count > max_values || letters + size > max_letters ||
        (count > long_list && size > max_letters_of_long_list)) {
      knob->erase("enum");
    } else {
      values += count;
      letters += size;
    }
  }
  return to_text(schema);
}

/// Whether a server's refusal is of structured output. "Format" and "schema" alone do not say so:
/// servers use both of any request that they cannot read.
inline bool refuses_schema(http_error const& failure, bool effort_was_sent) {
  if (failure.status != 400 && failure.status != 422 && failure.status != 500 &&
      failure.status != 501) {
    return false;
  }
  auto const words = lower_case(failure.complaint);
  auto const holds = [&](char const* part) { return words.find(part) != std::string::npos; };
  auto const signs = {"response_format", "output_format", "output format", "output_config.format",
                      "text.format",     "json_schema",   "json schema",   "structured output",
                      "invalid schema",  "schema is too", "grammar"};
  return std::any_of(signs.begin(), signs.end(), holds) ||
         (holds("output_config") && !effort_was_sent);
}

}  // namespace tourney::detail
