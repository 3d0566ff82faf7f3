#pragma once

// Slow to compile: include it from .ipp files only.

#include <fmt/ranges.h>
#include <fnmatch.h>

#include <algorithm>
#include <string>
#include <vector>

#include "tourney/analysis/limits.hpp"
#include "tourney/arms/exec.hpp"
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

inline any_arm known_arm(std::vector<any_arm> const& known, std::string const& name) {
  std::vector<std::string> names;
  names.reserve(known.size());
  for (auto const& entry : known) names.push_back(entry.name);
  auto const at = std::find(names.begin(), names.end(), name);
  if (at == names.end()) {
    throw error(fmt::format("there is no arm {}.{} The arms are {}.", name, suggestion(name, names),
                            fmt::join(names, ", ")));
  }
  if (std::count(at, names.end(), name) > 1) {
    throw error(fmt::format("this program has two arms named {}; give yours another name", name));
  }
  return known[at - names.begin()];
}

/// "ARM@LABEL" is an arm under another name, with its own seeds.
inline any_arm known_or_renamed(std::vector<any_arm> const& known, std::string const& text) {
  std::size_t const mark = text.find('@');
  auto const is_it = [&](any_arm const& entry) { return entry.name == text; };
  if (mark == std::string::npos || mark + 1 == text.size() ||
      std::any_of(known.begin(), known.end(), is_it)) {
    return known_arm(known, text);
  }
  any_arm entry = known_arm(known, text.substr(0, mark));
  entry.name = text.substr(mark + 1);
  return entry;
}

/// All of the `known` arms if there are no names. "exec:COMMAND" is an arm in another process.
/// "ARM:LABEL" and "LABEL=exec:COMMAND" enter an arm under another name, which salts its seed.
inline std::vector<any_arm> select_arms(std::vector<any_arm> const& known,
                                        std::vector<std::string> const& names) {
  if (names.empty()) {
    analysis::require_few_arms(known.size());
    return known;
  }
  analysis::require_few_arms(names.size());
  std::vector<any_arm> chosen;
  for (auto const& text : names) {
    std::size_t const colon = text.find(':');
    std::string const head = text.substr(0, colon);
    std::string const tail = colon == std::string::npos ? "" : text.substr(colon + 1);
    bool const outside = colon != std::string::npos && (head == "exec" || head.ends_with("=exec"));
    any_arm entry = outside ? exec_arm(tail) : known_or_renamed(known, head);
    std::string const label = !outside         ? tail
                              : head == "exec" ? ""
                                               : head.substr(0, head.rfind('='));
    if (!label.empty()) {
      entry.name = label;
      entry.salt = hash_name(label);
    }
    auto const same = [&](any_arm const& other) { return other.name == entry.name; };
    if (std::any_of(chosen.begin(), chosen.end(), same)) {
      throw error(fmt::format("the arm {} is named twice; give one a label, as in {}", entry.name,
                              outside ? "again=exec:" + tail : head + ":again"));
    }
    chosen.push_back(std::move(entry));
  }
  return chosen;
}

}  // namespace tourney::detail
