#pragma once

// Slow to compile: include it from .ipp files only.

#include <fmt/ranges.h>

#include <algorithm>
#include <set>
#include <string>
#include <vector>

#include "tourney/records/manifest.hpp"

namespace tourney::detail {

/// Those of `all` that are not in `some`.
inline std::vector<std::string> beyond(std::vector<std::string> all,
                                       std::vector<std::string> const& some) {
  std::set const known(some.begin(), some.end());
  std::erase_if(all, [&](std::string const& name) { return known.contains(name); });
  return all;
}

/// What `later` has and `earlier` lacks.
inline extension growth(manifest const& earlier, manifest const& later) {
  return {earlier.config_hash, beyond(later.arms, earlier.arms),
          beyond(later.workload_ids(), earlier.workload_ids()),
          std::max(0, later.repetitions - earlier.repetitions)};
}

/// As in "the arms a, b; 2 repetitions". Empty if nothing was added.
inline std::string text_of_growth(extension const& step) {
  constexpr std::size_t most_named = 5;
  std::vector<std::string> parts;
  auto const add = [&](char const* noun, std::size_t count, std::vector<std::string> const& names) {
    if (count == 0) return;
    char const* const plural = count == 1 ? "" : "s";
    parts.push_back(names.empty() || count > most_named
                        ? fmt::format("{} {}{}", count, noun, plural)
                        : fmt::format("the {}{} {}", noun, plural, fmt::join(names, ", ")));
  };
  add("arm", step.added_arms.size(), step.added_arms);
  add("workload", step.added_workloads.size(), step.added_workloads);
  add("repetition", step.added_repetitions, {});
  return fmt::format("{}", fmt::join(parts, "; "));
}

/// Of names that are joined by ", ".
inline bool is_list_within(std::string const& some, std::string const& all) {
  for (std::size_t from = 0, to = 0; from < some.size(); from = to + 2) {
    to = std::min(some.find(", ", from), some.size());
    if ((", " + all + ", ").find(", " + some.substr(from, to - from) + ", ") == std::string::npos)
      return false;
  }
  return true;
}

/// The controls of `wanted` as they would be without what it adds to `stored`.
inline controls without_growth(manifest const& stored, manifest const& wanted,
                               extension const& step) {
  std::set<std::string> added(step.added_arms.begin(), step.added_arms.end());
  std::set const new_ids(step.added_workloads.begin(), step.added_workloads.end());
  for (auto const& subject : wanted.workloads) {
    if (new_ids.contains(subject.id)) added.insert({subject.id, subject.family});
  }
  auto const is_of_added = [&](std::string const& name) {
    for (std::size_t at = 0; (at = name.find(" of ", at)) != std::string::npos; ++at) {
      if (added.contains(name.substr(at + 4))) return true;
    }
    return false;
  };
  std::set<std::string> const of_models{"prompt template", "model", "model settings", "replies"};
  controls rest;
  for (auto const& [name, value] : wanted.controls) {
    auto const old = stored.controls.find(name);
    if (old == stored.controls.end()) {
      if (!is_of_added(name) && (added.empty() || !of_models.contains(name))) rest[name] = value;
      continue;
    }
    bool const grows =
        name == "arms" || name == "workloads" || name == "repetitions" || name == "replies" ||
        (name == "model" && !step.added_arms.empty() && is_list_within(old->second, value));
    rest[name] = grows ? old->second : value;
  }
  return rest;
}

/// The manifest of a campaign that grows from `stored` to `wanted`. Any other change is refused.
inline manifest extended(manifest const& stored, manifest wanted, std::string const& origin) {
  if (auto const lost = text_of_growth(growth(wanted, stored)); !lost.empty()) {
    throw error(
        fmt::format("{} can only grow, and this command leaves out {}. Name all that it has, and "
                    "the new: it has --repetitions {} --arms {}",
                    origin, lost, stored.repetitions, fmt::join(stored.arms, ",")));
  }
  auto step = growth(stored, wanted);
  bool const grows = !text_of_growth(step).empty();
  require_same_controls(stored.controls,
                        grows ? without_growth(stored, wanted, step) : wanted.controls, origin,
                        "--extend only adds arms, workloads and repetitions. Restore the rest, or "
                        "give another --out.");
  wanted.extensions = stored.extensions;
  wanted.extensions.push_back(std::move(step));
  return wanted;
}

/// For the reader of an analysis, since a study that grew after its results were seen claims less.
inline std::vector<std::string> notes_on_growth(manifest const& plan) {
  std::vector<std::string> notes;
  notes.reserve(plan.extensions.size());
  for (auto const& step : plan.extensions) {
    notes.push_back(
        fmt::format("Added after the campaign began: {}. No p allows for a choice to add that "
                    "rested on its results.",
                    text_of_growth(step)));
  }
  return notes;
}

}  // namespace tourney::detail
