#pragma once

// Slow to compile: include it from .ipp files only.

#include <functional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "tourney/family/describe.hpp"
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

/// Of shapes that were tuned one by one. Those unlike them get the default, since a few shapes'
/// winners say little of sizes far from them.
inline table_plan plan_winners(any_family const& kind, std::vector<assignment> const& shapes) {
  table_plan plan;
  for (auto const& shape : shapes) {
    note_checks(plan, shape);
    plan.rows.emplace_back(extents_in(shape.subject), point_of(shape.subject.space, shape.id));
  }
  if (plan.has_default) plan.general.push_back(kind.default_levels);
  return plan;
}

}  // namespace tourney::detail
