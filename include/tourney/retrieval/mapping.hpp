#pragma once

// Slow to compile: include it from .ipp files only.

#include <algorithm>
#include <cmath>
#include <optional>
#include <vector>

#include "tourney/records/history.hpp"
#include "tourney/records/space_lister.hpp"
#include "tourney/retrieval/contents.hpp"
#include "tourney/search/json.hpp"
#include "tourney/search/retriever.hpp"

namespace tourney::detail {

/// What a corpus knows of one workload.
inline history history_of(past_kernel const& kernel, past_workload const& entry) {
  history past;
  space_lister configs(kernel.knobs);
  for (auto const& result : entry.results) {
    json named = json::object();
    std::size_t knob = 0;
    for (auto const& value : json::parse(result.values)) named[kernel.knobs[knob++]] = value;
    past.observations.push_back({configs.add(named), {.us = result.us}});
  }
  for (std::size_t at = 0; at < entry.shape.size(); ++at) {
    past.subject.shape.push_back({kernel.dimensions[at], entry.shape[at]});
  }
  past.subject.id = entry.id;
  past.subject.family = kernel.family;
  past.subject.types = entry.types;
  past.subject.gpu = entry.gpu;
  past.subject.space = configs.space();
  past.origin = entry.results[0].origin;
  return past;
}

/// The level whose number is nearest to `wanted`, by ratio, since sizes come in doublings.
inline level nearest_level(knob_info const& knob, double wanted) {
  auto const gap = [&](knob_value const& value) {
    return std::abs(std::asinh(value.number) - std::asinh(wanted));  // Logarithmic, but fine at 0.
  };
  auto const at = std::min_element(knob.values.begin(), knob.values.end(),
                                   [&](auto const& a, auto const& b) { return gap(a) < gap(b); });
  return static_cast<level>(at - knob.values.begin());
}

/// A past config in the levels of another space. They need not make a valid config.
struct translated_config {
  std::vector<level> levels;
  std::vector<bool> kept;  ///< By knob: the past config has this very value.
};

inline translated_config translate_config(search_space const& space, past_kernel const& kernel,
                                          past_result const& result) {
  json const values = json::parse(result.values);
  auto const usual = space.levels(space.default_config().value_or(0));
  translated_config wanted{{usual.begin(), usual.end()}, std::vector<bool>(usual.size())};
  for (std::size_t at = 0; at < usual.size(); ++at) {
    knob_info const& knob = space.knobs()[at];
    auto const named = std::find(kernel.knobs.begin(), kernel.knobs.end(), knob.name);
    if (named == kernel.knobs.end()) continue;
    json const& value = values[named - kernel.knobs.begin()];
    if (auto const same = find_level(knob, value)) {
      wanted.levels[at] = *same;
      wanted.kept[at] = true;
    } else if (value.is_number() && knob.values[0].is == knob_value::kind::number) {
      wanted.levels[at] = nearest_level(knob, value.get<double>());
    }
  }
  return wanted;
}

/// The best `count` results of a workload as distinct configs of `space`. One of its three best
/// that is not valid here becomes the nearest that is, unless that keeps under half of its values.
/// Slower ones fill the gaps only if they need no such search.
inline std::vector<hint> hints_for(search_space const& space, past_kernel const& kernel,
                                   past_workload const& entry, std::size_t count) {
  constexpr std::size_t most_searches = 3;
  std::vector<hint> hints;
  if (space.empty()) return hints;
  for (std::size_t place = 0; place < entry.results.size() && hints.size() < count; ++place) {
    auto const wanted = translate_config(space, kernel, entry.results[place]);
    std::optional<config> const id =
        place < most_searches ? space.nearest(wanted.levels) : space.find(wanted.levels);
    if (!id || std::any_of(hints.begin(), hints.end(), [&](hint h) { return h.id == *id; })) {
      continue;
    }
    std::size_t const knobs = wanted.levels.size();
    std::size_t kept = 0;
    for (std::size_t at = 0; at < knobs; ++at) {
      kept += wanted.kept[at] && wanted.levels[at] == space.levels(*id)[at] ? 1 : 0;
    }
    // With one knob, any mapping changes all the values, and the nearest is still worth a try.
    if (kept < knobs / 2) continue;
    hints.push_back({*id, entry.results[place].us, kept < std::max(knobs, kernel.knobs.size())});
  }
  return hints;
}

}  // namespace tourney::detail
