#pragma once

// Slow to compile: include it from .ipp files only.

#include <algorithm>
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "tourney/family/describe.hpp"
#include "tourney/records/tuning_record.hpp"
#include "tourney/search/json.hpp"
#include "tourney/tune/learning.hpp"
#include "tourney/tune/thinning.hpp"

namespace tourney::detail {

/// All that a header says of one family on one GPU.
struct table_plan {
  std::string gpu{};
  std::vector<knob_info> knobs{};
  std::vector<std::pair<extents, point>> rows{};
  std::vector<point> general{};            ///< First the one that lost least everywhere.
  std::vector<cost_estimate> estimates{};  ///< One for each of those, or none.
  field_ranges reach{};
  std::set<point> barred{};  ///< They failed on some shape, so they are not general.
  bool has_default = true;
  bool shares_state = false;
  /// The machine code of a config's variant, if the family's kernel is a plain file.
  std::function<std::string(point const&)> module_of{};
};

inline point point_of(search_space const& space, config id) {
  return {space.levels(id).begin(), space.levels(id).end()};
}

inline extents extents_in(workload const& subject) {
  extents values{};
  for (std::size_t at = 0; at < subject.shape.size(); ++at) values[at] = subject.shape[at].extent;
  return values;
}

inline std::vector<observation> verdicts_in(tuning_record const& tuning,
                                            search_space const& space) {
  std::vector<observation> seen;
  auto const add = [&](attempt_record const& line, bool fresh) {
    if (line.config.empty()) return;
    seen.push_back({stored_config(space, line.config, "a stored attempt"),
                    {.status = line.outcome, .us = line.us.value_or(0)},
                    fresh});
  };
  for (auto const& line : tuning.finals) add(line, true);
  if (tuning.run) {
    for (auto const& line : tuning.run->attempts) add(line, false);
  }
  return verdicts_of(std::move(seen));
}

/// A config's worst loss on the tuned shapes. It is unknown unless the config was timed on all that
/// admit it, and those are two or more, and half of all.
inline std::optional<double> worst_loss(point const& levels,
                                        std::vector<assignment> const& shapes) {
  double worst = 1;
  std::size_t timed = 0;
  for (auto const& shape : shapes) {
    auto const id = shape.subject.space.find(levels);
    if (!id) continue;
    auto const ranked = fastest_first(shape.seen);
    auto const own = std::find_if(ranked.begin(), ranked.end(),
                                  [&](observation const& one) { return one.id == *id; });
    if (own == ranked.end()) return std::nullopt;
    worst = std::max(worst, own->result.us / ranked.front().result.us);
    ++timed;
  }
  return timed >= 2 && 2 * timed >= shapes.size() ? std::optional(worst) : std::nullopt;
}

inline void note_checks(table_plan& plan, assignment const& checked) {
  auto const& space = checked.subject.space;
  plan.gpu = checked.subject.gpu;
  if (plan.knobs.empty()) plan.knobs = space.knobs();
  plan.shares_state = plan.shares_state || checked.shares_state;
  for (config const id : checked.barred) {
    plan.barred.insert(point_of(space, id));
    if (id == space.default_config()) plan.has_default = false;
  }
}

/// Of shapes that were tuned one by one. Others get the default, unless a winner is known to have
/// lost less everywhere.
inline table_plan plan_winners(any_family const& kind, std::vector<assignment> const& shapes) {
  table_plan plan;
  for (auto const& shape : shapes) {
    note_checks(plan, shape);
    plan.rows.emplace_back(extents_in(shape.subject), point_of(shape.subject.space, shape.id));
  }
  double const to_beat =
      plan.has_default ? worst_loss(kind.default_levels, shapes).value_or(1) : HUGE_VAL;
  std::set<std::pair<double, point>> safer;
  for (auto const& [size, levels] : plan.rows) {
    auto const loss = worst_loss(levels, shapes);
    if (loss && *loss < to_beat && !plan.barred.contains(levels)) safer.emplace(*loss, levels);
  }
  for (auto const& entry : safer) plan.general.push_back(entry.second);
  if (plan.has_default) plan.general.push_back(kind.default_levels);
  return plan;
}

}  // namespace tourney::detail
