#pragma once

#include <algorithm>
#include <numeric>
#include <set>

#include "tourney/search/search_space.hpp"
#include "tourney/search/space_walker.hpp"

namespace tourney {

namespace detail {

inline bool precedes(std::span<level const> a, std::span<level const> b) {
  return std::lexicographical_compare(a.begin(), a.end(), b.begin(), b.end());
}

/// In points tried, each of which takes some nanoseconds.
struct walk_effort {
  static constexpr std::size_t first_config = 30'000'000;
  static constexpr std::size_t one_draw = 1'500'000;
  static constexpr std::size_t batch = 50'000;
  static constexpr std::size_t repair = 100'000;
};

}  // namespace detail

TOURNEY_ENTRY void search_space::require_knobs_within_limits() const {
  require_within("knobs", knobs_.size(), max_knobs);
  for (auto const& knob : knobs_) {
    require_within("values of " + knob.name, knob.values.size(), max_values);
  }
}

TOURNEY_ENTRY search_space::search_space(std::vector<knob_info> knobs, std::vector<level> table,
                                         std::span<level const> preferred)
    : knobs_(std::move(knobs)), table_(std::move(table)) {
  require_knobs_within_limits();
  std::size_t const rows = knobs_.empty() ? 0 : table_.size() / knobs_.size();
  require_within("configs", rows, max_configs);
  sorted_.resize(rows);
  std::iota(sorted_.begin(), sorted_.end(), config{0});
  std::sort(sorted_.begin(), sorted_.end(),
            [&](config a, config b) { return detail::precedes(levels(a), levels(b)); });
  if (!preferred.empty() && rows > 0) default_ = nearest(preferred);
}

TOURNEY_ENTRY search_space::search_space(std::vector<knob_info> knobs,
                                         std::shared_ptr<detail::space_model const> model,
                                         std::span<level const> preferred)
    : knobs_(std::move(knobs)),
      model_(std::move(model)),
      met_(std::make_shared<detail::met_configs>()) {
  require_knobs_within_limits();
  point start(preferred.begin(), preferred.end());
  start.resize(knobs_.size());
  random_stream random(0);
  auto const first = detail::space_walker(knobs_, *model_, random)
                         .repair(start, detail::walk_effort::first_config);
  if (!first) return;
  auto const id = met_->id_of(*first);
  if (!preferred.empty()) default_ = id;
}

TOURNEY_ENTRY config_count search_space::count() const {
  if (listed()) return {static_cast<double>(sorted_.size())};
  if (empty()) return {0, false};
  double points = 1;
  for (auto const& knob : knobs_) points *= static_cast<double>(knob.values.size());
  random_stream random(0);
  auto const known = levels(0);
  double const share =
      detail::space_walker(knobs_, *model_, random).valid_share({known.begin(), known.end()});
  return {std::max(1.0, std::round(points * share)), model_->rules() == 0};
}

TOURNEY_ENTRY config_count search_space::count_variants() const {
  if (listed()) {
    std::set<point> variants;
    for (config id = 0; id < sorted_.size(); ++id) variants.insert(variant_of(id));
    return {static_cast<double>(variants.size())};
  }
  // A config counts as one over the number of those that share its variant.
  constexpr int samples = 64;
  constexpr int tries = 256;
  double options = 1;
  for (auto const& knob : knobs_)
    options *= knob.compiled ? 1 : static_cast<double>(knob.values.size());
  random_stream random(0);
  double share = 0;
  for (auto& levels : draw(random, samples)) {
    int valid = 1;
    for (int tried = 1; tried < tries; ++tried) {
      for (std::size_t knob = 0; knob < knobs_.size(); ++knob) {
        if (!knobs_[knob].compiled)
          levels[knob] = static_cast<level>(random.below(knobs_[knob].values.size()));
      }
      valid += admits(levels) ? 1 : 0;
    }
    share += 1 / std::max(1.0, options * valid / tries) / samples;
  }
  return {std::max(1.0, std::round(count().configs * share)), false};
}

TOURNEY_ENTRY bool search_space::admits(std::span<level const> wanted) const {
  if (listed()) return find(wanted).has_value();
  auto const is_listed = [](level at, knob_info const& knob) { return at < knob.values.size(); };
  return std::equal(wanted.begin(), wanted.end(), knobs_.begin(), knobs_.end(), is_listed) &&
         model_->rules_met(wanted) == model_->rules();
}

TOURNEY_ENTRY std::optional<config> search_space::find(std::span<level const> wanted) const {
  if (!listed()) return admits(wanted) ? std::optional(met_->id_of(wanted)) : std::nullopt;
  auto const at = std::partition_point(sorted_.begin(), sorted_.end(), [&](config id) {
    return detail::precedes(levels(id), wanted);
  });
  if (at == sorted_.end() || detail::precedes(wanted, levels(*at))) return std::nullopt;
  return *at;
}

TOURNEY_ENTRY int search_space::steps(config id, std::span<level const> wanted) const {
  return detail::steps_between(wanted, levels(id));
}

TOURNEY_ENTRY config search_space::nearest(std::span<level const> wanted) const {
  if (auto const exact = find(wanted)) return *exact;
  if (listed()) {
    return *std::min_element(sorted_.begin(), sorted_.end(), [&](config a, config b) {
      return steps(a, wanted) < steps(b, wanted);
    });
  }
  point goal(wanted.begin(), wanted.end());
  goal.resize(knobs_.size());
  for (std::size_t knob = 0; knob < goal.size(); ++knob) {
    goal[knob] = std::min(goal[knob], static_cast<level>(knobs_[knob].values.size() - 1));
  }
  random_stream random(0);
  detail::space_walker walker(knobs_, *model_, random);
  auto found = walker.repair(goal, detail::walk_effort::repair);
  if (!found) walker.approach(found.emplace(levels(0).begin(), levels(0).end()), goal);
  return met_->id_of(*found);
}

TOURNEY_ENTRY std::optional<config> search_space::nearest_of_variant(
    std::span<level const> wanted) const {
  if (auto const exact = find(wanted)) return exact;
  if (!listed()) {
    random_stream random(0);
    auto const found = detail::space_walker(knobs_, *model_, random, [](knob_info const& knob) {
                         return !knob.compiled;
                       }).repair({wanted.begin(), wanted.end()}, detail::walk_effort::repair);
    return found ? find(*found) : std::nullopt;
  }
  std::optional<config> best;
  for (config id = 0; id < sorted_.size(); ++id) {
    bool shares = true;
    for (std::size_t knob = 0; shares && knob < knobs_.size(); ++knob) {
      shares = !knobs_[knob].compiled || levels(id)[knob] == wanted[knob];
    }
    if (shares && (!best || steps(id, wanted) < steps(*best, wanted))) best = id;
  }
  return best;
}

TOURNEY_ENTRY std::vector<point> search_space::draw(random_stream& random,
                                                    std::size_t count) const {
  std::vector<point> drawn;
  drawn.reserve(count);
  if (listed()) {
    while (drawn.size() < count) {
      auto const row = levels(static_cast<config>(random.below(sorted_.size())));
      drawn.emplace_back(row.begin(), row.end());
    }
    return drawn;
  }
  using effort = detail::walk_effort;
  point const known(levels(0).begin(), levels(0).end());
  detail::space_walker walker(knobs_, *model_, random);
  std::size_t const limit = count == 1 ? effort::one_draw : effort::batch + 16 * count;
  while (drawn.size() < count && walker.effort() < limit) {
    auto found = walker.draw(known, limit);
    if (!found) break;
    drawn.push_back(std::move(*found));
  }
  if (drawn.empty() && count > 0) walker.stir(drawn.emplace_back(known), 8 * knobs_.size());
  while (drawn.size() < count) {
    point varied = drawn[random.below(drawn.size())];
    if (walker.effort() < 2 * limit) walker.stir(varied, 1);
    drawn.push_back(std::move(varied));
  }
  return drawn;
}

}  // namespace tourney
