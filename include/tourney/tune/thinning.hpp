#pragma once

// Slow to compile: include it from .ipp files only.

#include <algorithm>
#include <limits>
#include <optional>
#include <vector>

#include "tourney/measure/finals.hpp"
#include "tourney/support/json.hpp"
#include "tourney/tune/fewest_variants.hpp"

namespace tourney::detail {

/// A tuned shape and the config that its dispatch header gives it.
struct assignment {
  workload subject;
  config id = 0;
  std::vector<config> barred{};  ///< They have failed on this shape.
  bool shares_state = false;
  double loss = 1;  ///< Its cost, as a multiple of the best that any winner's variant has there.
};

/// The different variants that the assignments use, in order of first use.
inline std::vector<std::vector<level>> variants_in(std::vector<assignment> const& shapes) {
  std::vector<std::vector<level>> variants;
  for (auto const& shape : shapes) {
    auto variant = shape.subject.space.variant_of(shape.id);
    if (std::find(variants.begin(), variants.end(), variant) == variants.end()) {
      variants.push_back(std::move(variant));
    }
  }
  return variants;
}

/// Of an unlisted space: the variant of `winner`, with options near its own and near `other`'s.
inline std::vector<config> configs_near(search_space const& space, std::span<level const> winner,
                                        std::span<level const> other) {
  point const own(winner.begin(), winner.end());
  point mixed = own;
  for (std::size_t knob = 0; knob < mixed.size(); ++knob) {
    if (!space.knobs()[knob].compiled) mixed[knob] = other[knob];
  }
  std::vector<config> ids;
  for (auto const& wanted : {own, mixed}) {
    if (auto const id = space.nearest_of_variant(wanted)) ids.push_back(*id);
  }
  return ids;
}

/// For each winner's variant, its configs on `target` whose options are nearest to that winner's
/// and to the target's own.
inline std::vector<config> stand_ins(assignment const& target, std::vector<assignment> const& all) {
  constexpr std::size_t nearest = 3;
  auto const& space = target.subject.space;
  std::vector<config> ids;
  for (auto const& other : all) {
    auto const variant = other.subject.space.variant_of(other.id);
    std::vector<config> able;
    if (space.listed()) {
      for (config id = 0; id < space.size(); ++id) {
        if (space.variant_of(id) == variant) able.push_back(id);
      }
    } else {
      able = configs_near(space, other.subject.space.levels(other.id), space.levels(target.id));
    }
    std::erase_if(able, [&](config id) {
      return std::count(target.barred.begin(), target.barred.end(), id) > 0;
    });
    for (auto const wanted : {other.subject.space.levels(other.id), space.levels(target.id)}) {
      std::stable_sort(able.begin(), able.end(), [&](config a, config b) {
        return space.steps(a, wanted) < space.steps(b, wanted);
      });
      std::copy_n(able.begin(), std::min(nearest, able.size()), std::back_inserter(ids));
    }
  }
  return ids;
}

/// Times every winner's variant on every shape of one family, and reassigns the shapes to the
/// `most` variants that lose the least.
inline std::vector<assignment> reassigned(std::size_t most, std::vector<assignment> shapes,
                                          station const& where) {
  constexpr double unable = std::numeric_limits<double>::infinity();
  auto const variants = variants_in(shapes);
  cost_table cost(shapes.size(), std::vector(variants.size(), unable));
  std::vector best(shapes.size(), std::vector<config>(variants.size()));
  for (std::size_t shape = 0; shape < shapes.size(); ++shape) {
    workload const& subject = shapes[shape].subject;
    for (auto const& one :
         finals(where, subject, stand_ins(shapes[shape], shapes), scrutiny::none).ranked()) {
      auto const variant =
          std::find(variants.begin(), variants.end(), subject.space.variant_of(one.id)) -
          variants.begin();
      if (one.result.us >= cost[shape][variant]) continue;
      cost[shape][variant] = one.result.us;
      best[shape][variant] = one.id;
    }
  }

  auto const kept = choose_variants(cost, most);
  for (std::size_t shape = 0; shape < shapes.size(); ++shape) {
    auto const& costs = cost[shape];
    std::size_t const variant =
        *std::min_element(kept.begin(), kept.end(),
                          [&](std::size_t a, std::size_t b) { return costs[a] < costs[b]; });
    if (costs[variant] == unable) {
      throw error(fmt::format("{} variants leave {} without a config; raise --max-variants", most,
                              shapes[shape].subject.id));
    }
    shapes[shape].id = best[shape][variant];
    shapes[shape].loss = costs[variant] / *std::min_element(costs.begin(), costs.end());
  }
  return shapes;
}

/// The same, until every config assigned has passed as a winner on its shape.
inline void keep_at_most(std::size_t most, std::vector<assignment>& shapes, station const& where) {
  for (bool sound = false; !std::exchange(sound, true);) {
    auto thinned = reassigned(most, shapes, where);
    for (std::size_t at = 0; at < shapes.size(); ++at) {
      if (!fault_in_winner(where, thinned[at].subject, thinned[at].id)) continue;
      shapes[at].barred.push_back(thinned[at].id);
      sound = false;
    }
    if (sound) shapes = std::move(thinned);
  }
}

}  // namespace tourney::detail
