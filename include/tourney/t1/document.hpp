#pragma once

// Slow to compile: include it from .ipp files only.

#include <string>
#include <utility>
#include <vector>

#include "tourney/support/files.hpp"
#include "tourney/t1/field.hpp"

namespace tourney::detail::t1 {

/// The two sides of "NAME=VALUE". `flag` gave it.
inline std::pair<std::string, std::string> sides_of(std::string const& pair, char const* flag) {
  auto const sign = pair.find('=');
  if (sign == 0 || sign == std::string::npos)
    throw error(fmt::format("{} takes NAME=VALUE, not {}", flag, pair));
  return {pair.substr(0, sign), pair.substr(sign + 1)};
}

/// A T1 file. For each "NAME=VALUE" of `settings`, VALUE stands in for $NAME, as in KTT.
inline json read_document(fs::path const& path, std::vector<std::string> const& settings = {}) {
  std::string text = read_file(path, 16 * mebibyte);
  for (auto const& setting : settings) {
    auto const [name, replacement] = sides_of(setting, "--set");
    bool found = false;
    for (std::size_t at = 0; (at = text.find('$' + name, at)) != std::string::npos;) {
      bool const whole = !is_in_name(text[at + 1 + name.size()]);
      if (whole) text.replace(at, 1 + name.size(), replacement);
      at += whole ? replacement.size() : 1;
      found = found || whole;
    }
    if (!found) throw error(fmt::format("--set: {} has no ${}", path.string(), name));
  }
  json document = parse_json(text, path.string());
  if (document.contains("ConfigurationSpace")) return document;
  throw error(path.string() + " is no T1 file: it has no ConfigurationSpace");
}

}  // namespace tourney::detail::t1
