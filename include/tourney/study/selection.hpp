#pragma once

// Slow to compile: include it from .ipp files only.

#include <fmt/ranges.h>
#include <fnmatch.h>

#include <algorithm>
#include <string>
#include <vector>

#include "tourney/study/definition.hpp"
#include "tourney/support/suggest.hpp"

namespace tourney::detail {

inline std::string family_in(std::string const& workload_id) {
  return workload_id.substr(0, workload_id.find('-'));
}

inline any_family const* find_family(study_definition const& study, std::string const& name) {
  auto const at = std::find_if(study.families.begin(), study.families.end(),
                               [&](any_family const& entry) { return entry.name == name; });
  return at == study.families.end() ? nullptr : &*at;
}

/// The `known` ids that a glob matches. A family's name matches all its workloads.
inline std::vector<std::string> matching_ids(std::vector<std::string> const& known,
                                             std::string const& pattern) {
  std::vector<std::string> ids;
  std::copy_if(known.begin(), known.end(), std::back_inserter(ids), [&](std::string const& id) {
    return ::fnmatch(pattern.c_str(), id.c_str(), 0) == 0 || family_in(id) == pattern;
  });
  return ids;
}

/// No pattern at all selects every id.
inline bool selects(std::vector<std::string> const& patterns, std::string const& id) {
  auto const matches = [&](std::string const& pattern) {
    return !matching_ids({id}, pattern).empty();
  };
  return patterns.empty() || std::any_of(patterns.begin(), patterns.end(), matches);
}

[[noreturn]] inline void throw_no_match(std::vector<std::string> known,
                                        std::string const& pattern) {
  if (lower_case(pattern).ends_with(".json"))
    throw error(pattern + " is no workload of this study; T1 files go to the `tourney` command");
  for (std::size_t at = 0, count = known.size(); at < count; ++at) {
    known.push_back(family_in(known[at]));
  }
  throw error(fmt::format("no workload matches {}.{}", pattern, suggestion(pattern, known)));
}

/// All of the study's workloads if there are no patterns. A full id may name any shape of one of
/// its families.
inline std::vector<workload> select_workloads(study_definition const& study,
                                              std::vector<std::string> patterns) {
  if (patterns.empty() && !study.workloads.empty()) patterns = {"*"};
  std::vector<workload> chosen;
  for (auto const& pattern : patterns) {
    auto ids = matching_ids(study.workloads, pattern);
    if (ids.empty()) {
      bool const is_glob = pattern.find_first_of("*?[") != std::string::npos;
      if (is_glob || !find_family(study, family_in(pattern)))
        throw_no_match(study.workloads, pattern);
      ids = {pattern};
    }
    for (auto const& id : ids) {
      workload subject = find_family(study, family_in(id))->describe(id);
      auto const same = [&](workload const& other) { return other.id == subject.id; };
      if (std::none_of(chosen.begin(), chosen.end(), same)) chosen.push_back(std::move(subject));
    }
  }
  return chosen;
}

}  // namespace tourney::detail
