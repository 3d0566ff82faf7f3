#pragma once

// Slow to compile: include it from .ipp files only.

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "tourney/support/files.hpp"
#include "tourney/support/suggest.hpp"
#include "tourney/t1/field.hpp"

namespace tourney::detail::t1 {

/// The two sides of "NAME=VALUE". `flag` gave it.
inline std::pair<std::string, std::string> sides_of(std::string const& pair, char const* flag) {
  auto const sign = pair.find('=');
  if (sign == 0 || sign == std::string::npos)
    throw error(fmt::format("{} takes NAME=VALUE, not {}", flag, pair));
  return {pair.substr(0, sign), pair.substr(sign + 1)};
}

/// T1 lets unknown keys through, so a slip in an optional one would drop what it says unnoticed.
inline void refuse_misspelt_keys(field const& place) {
  static std::vector<std::string> const optional{
      "AccessType",  "Budget",           "CompilerOptions",    "Conditions",      "DataSource",
      "Default",     "FillType",         "FillValue",          "GlobalSizeType",  "GridDivX",
      "GridDivY",    "GridDivZ",         "KernelTypeNames",    "MemType",         "Output",
      "ProblemSize", "RandomSeed",       "ReferenceArguments", "ReferenceKernel", "SharedMemory",
      "TypeSize",    "ValidationMethod", "ValidationThreshold"};
  auto const is_near = [](std::string const& typed, std::string const& key) {
    std::size_t const slips = key.size() < 10 ? 1 : 2;
    return typed.size() <= key.size() + slips &&
           edit_distance(lower_case(typed), lower_case(key)) <= slips;
  };
  if (!place) return;
  if (auto const& list = place.raw(); list.is_array() && !list.empty() && list[0].is_object()) {
    for (auto const& item : place.items()) refuse_misspelt_keys(item);
  }
  if (!place.raw().is_object()) return;
  for (auto const& [typed, held] : place.raw().items()) {
    if (held.is_structured()) refuse_misspelt_keys(place[typed]);
    if (std::binary_search(optional.begin(), optional.end(), typed)) continue;
    for (auto const& key : optional) {
      if (is_near(typed, key) && !place[key])
        place[typed].refuse("is no key of T1. Did you mean " + key + "?");
    }
  }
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
  if (!document.contains("ConfigurationSpace"))
    throw error(path.string() + " is no T1 file: it has no ConfigurationSpace");
  refuse_misspelt_keys(field(document, path));
  return document;
}

}  // namespace tourney::detail::t1
