#pragma once

// Finds landscapes that hold the same measurements, as a cache and its T4 file do. Counted twice,
// they would pass for independent evidence. Slow to compile: include it from .ipp files only.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "tourney/records/landscape.hpp"
#include "tourney/support/random.hpp"

namespace tourney::detail {
namespace twins {

/// Allows for another unit, and for a time that has passed through a float.
inline constexpr double rounding = 1e-6;

inline std::vector<double> sorted_times(landscape const& recorded) {
  std::vector<double> times;
  for (auto const& result : recorded.results) {
    if (result.ok()) times.push_back(result.us);
  }
  std::sort(times.begin(), times.end());
  return times;
}

inline bool has_times(std::vector<double> const& whole, std::vector<double> const& part) {
  return std::all_of(part.begin(), part.end(), [&](double us) {
    auto const at = std::lower_bound(whole.begin(), whole.end(), us * (1 - rounding));
    return at != whole.end() && *at <= us * (1 + rounding);
  });
}

/// Tuners name a shape's sides in their own ways, so only like names can tell two apart.
inline bool are_other_shapes(workload const& a, workload const& b) {
  auto const same_name = [](dimension const& x, dimension const& y) { return x.name == y.name; };
  return a.shape != b.shape &&
         std::equal(a.shape.begin(), a.shape.end(), b.shape.begin(), b.shape.end(), same_name);
}

/// Each correct config, as a hash of its values of these knobs, with its time; sorted.
inline auto timed_configs(landscape const& recorded, std::vector<std::size_t> const& knobs) {
  std::vector<std::pair<std::uint64_t, double>> timed;
  for (config id = 0; id < recorded.results.size(); ++id) {
    if (!recorded.results[id].ok()) continue;
    std::string values;
    for (std::size_t const knob : knobs) {
      auto const& value = recorded.workload.space.value(id, knob);
      values += value.is == knob_value::kind::name ? value.text : fmt::to_string(value.number);
      values += '\n';
    }
    timed.emplace_back(hash_name(values), recorded.results[id].us);
  }
  std::sort(timed.begin(), timed.end());
  return timed;
}

/// Whether each of `part`'s times belongs to the same config in `whole`. Files list configs and
/// knobs in any order, and may leave out a knob that has one value.
inline bool has_configs(landscape const& whole, landscape const& part) {
  auto const& theirs = whole.workload.space.knobs();
  auto const& ours = part.workload.space.knobs();
  std::vector<std::size_t> in_whole;
  std::vector<std::size_t> in_part;
  for (std::size_t knob = 0; knob < ours.size(); ++knob) {
    for (std::size_t other = 0; other < theirs.size(); ++other) {
      if (ours[knob].name != theirs[other].name) continue;
      in_part.push_back(knob);
      in_whole.push_back(other);
    }
  }
  auto const all = timed_configs(whole, in_whole);
  auto const some = timed_configs(part, in_part);
  if (in_part.empty() && some.size() != all.size()) return false;
  return std::all_of(some.begin(), some.end(), [&](auto const& one) {
    auto const [values, us] = one;
    auto const at =
        std::lower_bound(all.begin(), all.end(), std::pair(values, us * (1 - rounding)));
    return at != all.end() && at->first == values && at->second <= us * (1 + rounding);
  });
}

}  // namespace twins

/// For each landscape, the position of another that holds all its times and so stands for it. Of
/// equals, the one that says more stays: its kernel's name, then its costs; or else the first.
inline std::vector<std::optional<std::size_t>> find_twins(std::vector<landscape> const& all) {
  std::vector<std::vector<double>> times;
  times.reserve(all.size());
  for (auto const& recorded : all) times.push_back(twins::sorted_times(recorded));
  auto const worth = [&](std::size_t at) {
    workload const& subject = all[at].workload;
    return std::tuple(times[at].size(), subject.family != subject.id, all[at].has_costs);
  };
  std::vector<std::size_t> order(all.size());
  std::iota(order.begin(), order.end(), std::size_t{0});
  std::stable_sort(order.begin(), order.end(), [&](auto a, auto b) { return worth(a) > worth(b); });

  std::vector<std::optional<std::size_t>> twin_of(all.size());
  std::vector<std::size_t> kept;
  for (std::size_t const at : order) {
    auto const holder = std::find_if(kept.begin(), kept.end(), [&](std::size_t other) {
      return !twins::are_other_shapes(all[other].workload, all[at].workload) &&
             twins::has_times(times[other], times[at]) && twins::has_configs(all[other], all[at]);
    });
    if (holder == kept.end()) {
      kept.push_back(at);
    } else {
      twin_of[at] = *holder;
    }
  }
  return twin_of;
}

}  // namespace tourney::detail
