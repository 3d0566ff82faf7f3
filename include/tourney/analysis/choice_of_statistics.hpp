#pragma once

// Slow to compile: include it from .ipp files only.

#include <fmt/ranges.h>

#include <map>
#include <set>
#include <string>
#include <vector>

#include "tourney/analysis/paired.hpp"
#include "tourney/support/error.hpp"
#include "tourney/support/text.hpp"

namespace tourney::detail {

inline constexpr char const* margin_control = "equivalence margin, percent";

/// Parts of the statistics by name; an empty one is left as it is.
struct statistics_names {
  std::string test{};
  std::string interval{};
  std::string correction{};
};

/// Calls `visit(member of statistics, member of statistics_names, word)` for each part.
template <class Visit>
void for_each_statistic(Visit const& visit) {
  visit(&statistics::test, &statistics_names::test, std::string("test"));
  visit(&statistics::interval, &statistics_names::interval, std::string("interval"));
  visit(&statistics::correction, &statistics_names::correction, std::string("correction"));
}

/// As controls of a manifest, so that they are fixed before any result is seen. A manifest that
/// names no part has the shipped one.
inline std::map<std::string, std::string> controls_of(statistics const& method) {
  statistics const shipped = erase_statistics(paired<>{});
  std::map<std::string, std::string> all;
  for_each_statistic([&](auto part, auto /*name*/, std::string const& word) {
    auto const& description = (method.*part).description;
    if (description != (shipped.*part).description) all["statistical " + word] = description;
  });
  return all;
}

/// Each part is the one `asked` for by name; or else the one in a manifest's `recorded` controls;
/// or else, without a manifest, that of the first `known`.
inline statistics choose_statistics(std::vector<statistics> known, statistics_names const& asked,
                                    std::map<std::string, std::string> const* recorded) {
  known.push_back(erase_statistics(paired<>{}));
  statistics chosen = recorded != nullptr ? known.back() : known.front();
  for_each_statistic([&](auto part, auto name, std::string const& word) {
    std::string wanted = asked.*name;
    if (wanted.empty() && recorded != nullptr && recorded->contains("statistical " + word)) {
      wanted = recorded->at("statistical " + word);
    }
    if (wanted.empty()) return;
    std::set<std::string> names;
    for (auto const& candidate : known) {
      auto const& method = candidate.*part;
      names.insert(method.name);
      if (method.description != wanted && lower_case(method.name) != lower_case(asked.*name))
        continue;
      chosen.*part = method;
      return;
    }
    throw error(fmt::format(
        "this program has no {0} \"{1}\"; analyse with the study's own program, or with one whose "
        "tool_main names it, or choose with --{0}: {2}",
        word, wanted, fmt::join(names, ", ")));
  });
  return chosen;
}

}  // namespace tourney::detail
