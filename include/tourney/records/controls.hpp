#pragma once

// Slow to compile: include it from .ipp files only.

#include <fmt/ranges.h>

#include <charconv>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "tourney/search/json.hpp"
#include "tourney/support/digest.hpp"

namespace tourney::detail {

/// Everything that shapes a result, by name.
using controls = std::map<std::string, std::string>;

/// With an arm's name after it, the digest of the program, for an arm that has the user's code.
inline constexpr char const* arm_code_control = "arm code of ";

/// Empty if there is no such control, or it is no count.
inline std::optional<std::size_t> whole_control(controls const& all, std::string const& name) {
  auto const found = all.find(name);
  if (found == all.end()) return std::nullopt;
  std::string const& text = found->second;
  std::size_t value = 0;
  bool const parsed =
      std::from_chars(text.data(), text.data() + text.size(), value).ec == std::errc();
  return parsed ? std::optional(value) : std::nullopt;
}

/// A space that cannot be listed is known by its rules, in words and on a fixed sample of points.
inline std::string space_digest(workload const& subject) {
  constexpr int sampled = 20'000;
  auto const& space = subject.space;
  std::string bytes = to_text(knobs_json(space));
  if (space.listed()) {
    for (config id = 0; id < space.size(); ++id) {
      for (level const at : space.levels(id)) bytes += {char(at & 0xff), char(at >> 8)};
    }
  } else {
    bytes += fmt::format("{}", fmt::join(subject.rules, "\n"));
    // A walk that keeps its valid steps, since a uniform point may never be valid.
    random_stream random(0);
    point levels(space.levels(0).begin(), space.levels(0).end());
    for (int step = 0; step < sampled; ++step) {
      std::size_t const knob = random.below(levels.size());
      level const before = std::exchange(
          levels[knob], static_cast<level>(random.below(space.knobs()[knob].values.size())));
      bytes += space.admits(levels) ? '+' : '-';
      if (bytes.back() == '-') levels[knob] = before;
    }
  }
  if (auto const preferred = space.default_config()) bytes += space.describe(*preferred);
  return short_digest(bytes);
}

inline controls controls_of(workload const& subject) {
  return {{"space of " + subject.id, space_digest(subject)},
          {"kernel source of " + subject.id, short_digest(subject.source)},
          {"types of " + subject.id, subject.types},
          {"checks of " + subject.id, subject.checks},
          {"GPU model of " + subject.id, subject.gpu}};
}

/// Throws, naming each control that differs. `origin` holds the `stored` ones.
inline void require_same_controls(controls const& stored, controls const& now,
                                  std::string const& origin, std::string_view way_out) {
  if (stored == now) return;
  std::vector<std::string> changed;
  std::vector<std::string> added_or_dropped;
  for (auto const& [name, value] : now) {
    auto const old = stored.find(name);
    if (old == stored.end()) {
      added_or_dropped.push_back(fmt::format("{}: new", name));
    } else if (old->second != value) {
      changed.push_back(fmt::format("{}: was {:.100}, is {:.100}", name, old->second, value));
    }
  }
  for (auto const& entry : stored) {
    if (!now.contains(entry.first)) added_or_dropped.push_back(entry.first + ": gone");
  }
  // A changed list of workloads or arms implies the controls that come and go with them.
  auto& named = changed.empty() ? added_or_dropped : changed;
  constexpr std::size_t most_named = 40;
  if (auto const count = named.size(); count > most_named) {
    named.resize(most_named);
    named.push_back(fmt::format("and {} more", count - most_named));
  }
  throw error(fmt::format("{} was made under other controls:\n  {}\n{}", origin,
                          fmt::join(named, "\n  "), way_out));
}

}  // namespace tourney::detail
