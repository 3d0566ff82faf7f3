#pragma once

// Slow to compile: include it from .ipp files only.

#include <algorithm>
#include <limits>
#include <numeric>
#include <set>
#include <vector>

#include "tourney/records/range_record.hpp"
#include "tourney/tune/cover.hpp"
#include "tourney/tune/export.hpp"
#include "tourney/tune/table_plan.hpp"

namespace tourney::detail {

/// By shape, the costs of those of a range's configs.
inline cost_table costs_of(range_record const& range, std::vector<std::size_t> const& ids) {
  cost_table cost;
  for (auto const& shape : range.shapes) {
    auto& row = cost.emplace_back();
    for (std::size_t const id : ids) row.push_back(shape.costs[id].value_or(HUGE_VAL));
  }
  return cost;
}

/// Those of a range's `configs` that never failed. With a limit, the few of them that lose least.
inline std::vector<std::size_t> configs_to_export(table_plan const& plan, any_family const& kind,
                                                  range_record const& range,
                                                  std::vector<point> const& configs,
                                                  std::size_t most_variants) {
  std::vector<std::size_t> sound;
  std::vector<point> variants;
  for (std::size_t id = 0; id < configs.size(); ++id) {
    if (plan.barred.contains(configs[id])) continue;
    sound.push_back(id);
    variants.push_back(variant_in(plan.knobs, configs[id]));
  }
  std::set<point> paid_for;
  for (auto const& row : plan.rows) paid_for.insert(variant_in(plan.knobs, row.second));
  if (plan.has_default) paid_for.insert(variant_in(plan.knobs, kind.default_levels));
  auto all = paid_for;
  all.insert(variants.begin(), variants.end());
  if (most_variants == 0 || all.size() <= most_variants) return sound;
  std::vector<double> weights;
  weights.reserve(range.shapes.size());
  for (auto const& shape : range.shapes) weights.push_back(shape.weight);
  auto kept = cover(costs_of(range, sound), weights, variants, paid_for, most_variants);
  for (std::size_t& id : kept) id = sound[id];
  return kept;
}

/// From half the least size that was measured to twice the most.
inline field_ranges reach_of(dispatch_evidence const& evidence) {
  field_ranges reach{};
  for (std::size_t at = 0; at < evidence.pattern.dimensions(); ++at) {
    auto const less = [&](extents const& a, extents const& b) { return a[at] < b[at]; };
    auto const [least, most] =
        std::minmax_element(evidence.shapes.begin(), evidence.shapes.end(), less);
    reach[at] = {(*least)[at], (*most)[at]};
    if (field_range const field = evidence.pattern.range(at); field.is_size())
      reach[at] = {reach[at].least / 2,
                   reach[at].most + std::min(reach[at].most, field.most - reach[at].most)};
  }
  return reach;
}

inline std::optional<loss_summary> loss_of(range_record const& range, std::size_t id) {
  std::vector<double> losses;
  for (auto const& shape : range.shapes) {
    if (id < shape.costs.size() && shape.costs[id]) losses.push_back(*shape.costs[id] / shape.best);
  }
  if (losses.empty()) return std::nullopt;
  return loss_summary{*stats::geometric_mean(losses),
                      *std::max_element(losses.begin(), losses.end())};
}

inline std::vector<double> numbers_in(std::vector<knob_info> const& knobs, point const& levels) {
  std::vector<double> numbers;
  for (std::size_t at = 0; at < knobs.size(); ++at) {
    knob_value const& value = knobs[at].values[levels[at]];
    if (value.is == knob_value::kind::number) numbers.push_back(value.number);
  }
  return numbers;
}

/// Lets a range's measurements decide for the shapes that `plan` has no row for. `proven` holds
/// each of its configs.
inline exported_range add_range(table_plan& plan, any_family const& kind, range_record const& range,
                                std::vector<assignment> const& proven, std::size_t most_variants) {
  std::vector<point> configs;
  for (auto const& one : proven) {
    note_checks(plan, one);
    configs.push_back(point_of(one.subject.space, one.id));
  }
  plan.has_default = plan.has_default && !range.default_failed;
  auto const kept = configs_to_export(plan, kind, range, configs, most_variants);

  dispatch_evidence evidence{kind.pattern, range.multiprocessors};
  std::set<point> variants;
  for (std::size_t const id : kept) {
    evidence.numbers.push_back(numbers_in(plan.knobs, configs[id]));
    variants.insert(variant_in(plan.knobs, configs[id]));
  }
  auto const cost = costs_of(range, kept);
  for (std::size_t row = 0; row < cost.size(); ++row) {
    auto const least = std::min_element(cost[row].begin(), cost[row].end());
    if (least == cost[row].end() || !std::isfinite(*least)) continue;
    range_shape const& shape = range.shapes[row];
    auto const size =
        kind.pattern.parse(std::string_view(shape.workload).substr(shape.workload.find('-') + 1),
                           kind.default_extents);
    if (!size) throw error(fmt::format("the range of {} is damaged; tune it again", kind.name));
    evidence.shapes.push_back(*size);
    evidence.cost.push_back(cost[row]);
    evidence.best.push_back(shape.best);
    auto const is_it = [&](auto const& other) { return other.first == *size; };
    if ((shape.listed || plan.rows.empty()) &&
        std::none_of(plan.rows.begin(), plan.rows.end(), is_it))
      plan.rows.emplace_back(*size, configs[kept[least - cost[row].begin()]]);
  }
  if (evidence.shapes.empty()) {
    throw error(
        fmt::format("no config is left for the range of {}; raise --max-variants, or tune it again",
                    kind.name));
  }

  auto const learned = learn_dispatch(evidence);
  plan.general.clear();
  for (std::size_t const id : learned.order) {
    plan.general.push_back(configs[kept[id]]);
    if (!learned.estimates.empty()) plan.estimates.push_back(learned.estimates[id]);
  }
  plan.reach = reach_of(evidence);
  auto const usual = std::find(configs.begin(), configs.end(), kind.default_levels);
  return {range.shapes.size(), range.shapes.size() - evidence.shapes.size(),
          kept.size(),         variants.size(),
          learned.held_out,    loss_of(range, usual - configs.begin())};
}

}  // namespace tourney::detail
