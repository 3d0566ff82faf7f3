#pragma once

#include "tourney/arms/llm/proposals.hpp"
#include "tourney/search/json.hpp"
#include "tourney/support/text.hpp"

namespace tourney::detail {

/// The first brace after the one at `open` that is not in a string, or npos. A line break ends a
/// string, so one stray quote cannot swallow the configs after it.
inline std::size_t next_brace(std::string_view text, std::size_t open) {
  bool quoted = false;
  for (std::size_t at = open + 1; at < text.size(); ++at) {
    char const letter = text[at];
    if (!quoted && (letter == '{' || letter == '}')) return at;
    if (letter == '"') quoted = !quoted;
    if (letter == '\n') quoted = false;
    if (quoted && letter == '\\') ++at;
  }
  return std::string_view::npos;
}

/// Structured output does not hold a name to its letter case. Where the case alone tells two values
/// apart, nothing is guessed.
inline json with_declared_case(search_space const& space, json object) {
  for (auto const& knob : space.knobs()) {
    auto const given = object.find(knob.name);
    if (given == object.end() || !given->is_string()) continue;
    auto const alike = [wanted = lower_case(given->get<std::string>())](knob_value const& value) {
      return lower_case(value.text) == wanted;
    };
    if (std::count_if(knob.values.begin(), knob.values.end(), alike) == 1) {
      *given = std::find_if(knob.values.begin(), knob.values.end(), alike)->text;
    }
  }
  return object;
}

inline std::variant<config, std::string> read_proposal(search_space const& space,
                                                       std::string_view object) {
  constexpr std::size_t max_bytes = 16384;
  if (object.size() > max_bytes) return fmt::format("a config is over {} bytes long", max_bytes);
  try {
    return find_config(space, with_declared_case(space, parse_json(object, "a config")));
  } catch (error const& failure) {
    return failure.what();
  }
}

// A reply as a whole is often not JSON. Configs hold no objects, so they are found as the innermost
// braces that start with a key, and a square bracket between two of them starts another list.
TOURNEY_ENTRY proposals read_proposals(search_space const& space, std::string_view text,
                                       int wanted) {
  constexpr auto none = std::string_view::npos;
  proposals best;
  proposals list;
  auto const end_list = [&] {
    if (!list.entries.empty() && list.valid >= best.valid) best = std::move(list);
    list = {};
  };
  bool cut_off = false;
  for (std::size_t at = 0; (at = text.find_first_of("{[]", at)) != none;) {
    if (text[at] != '{') end_list();
    auto const first = text.find_first_not_of(" \t\r\n", at + 1);
    if (text[at] != '{' || first == none || text[first] != '"') {
      ++at;
      continue;
    }
    auto const brace = next_brace(text, at);
    cut_off = brace == none;
    if (cut_off) break;
    auto const object = text.substr(at, brace + 1 - at);
    if (text[brace] == '{') {
      if (object.find('[') != none) end_list();
    } else if (std::ssize(list.entries) < wanted) {
      list.entries.push_back(read_proposal(space, object));
      list.valid += std::holds_alternative<config>(list.entries.back()) ? 1 : 0;
    }
    at = brace;
  }
  end_list();
  best.cut_off = cut_off;
  return best;
}

}  // namespace tourney::detail
