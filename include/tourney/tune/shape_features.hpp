#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstddef>
#include <span>
#include <vector>

#include "tourney/family/id_pattern.hpp"
#include "tourney/family/shape_terms.hpp"

namespace tourney::detail {

/// One of `tourney::terms`, with its arguments.
struct shape_feature {
  enum class kind { doublings, above, ragged, waste };
  struct side {
    std::size_t dimension = 0;
    double tile = 1;
  };

  kind is = kind::above;
  std::vector<side> sides;  ///< They are multiplied.
  double first = 1;
  double second = 1;

  [[nodiscard]] double operator()(extents const& shape) const {
    terms::grid work;
    for (auto const& [at, tile] : sides) work = work * terms::tiles(double(shape[at]), tile);
    if (is == kind::doublings) return terms::doublings(work.filled, first, second);
    if (is == kind::above) return terms::above(work.filled, first);
    return is == kind::ragged ? terms::ragged(work.filled, first) : terms::waste(work, first);
  }
};

inline std::vector<std::size_t> size_dimensions(id_pattern const& pattern) {
  std::vector<std::size_t> sizes;
  for (std::size_t at = 0; at < pattern.dimensions(); ++at) {
    if (pattern.range(at).is_size()) sizes.push_back(at);
  }
  return sizes;
}

/// Slopes and steps in the product of `sides`, at powers of two across what `shapes` span.
inline void add_slopes(std::vector<shape_feature::side> const& sides,
                       std::span<extents const> shapes, std::vector<shape_feature>& features) {
  using enum shape_feature::kind;
  double least = HUGE_VAL;
  double most = 0;
  for (auto const& shape : shapes) {
    double product = 1;
    for (auto const& side : sides) product *= double(shape[side.dimension]);
    least = std::min(least, product);
    most = std::max(most, product);
  }
  if (least == most) return;
  int const first = std::ilogb(least);
  int const last = std::ilogb(most) + 1;
  for (int knot = first; knot < last; knot += 1 + (last - first) / 24) {
    double const from = std::ldexp(1, knot);
    if (sides.size() == 1) features.push_back({above, sides, from});
    if (knot > first) features.push_back({doublings, sides, std::ldexp(1, first), from});
    features.push_back({doublings, sides, from, std::ldexp(1, last)});
    if (knot + 3 < last) features.push_back({doublings, sides, from, 8 * from});
  }
}

/// What may matter to any config: sizes and their products, divisibility, booleans and enums.
inline std::vector<shape_feature> general_features(id_pattern const& pattern,
                                                   std::span<extents const> shapes) {
  using enum shape_feature::kind;
  std::vector<shape_feature> features;
  std::vector<shape_feature::side> all;
  for (std::size_t const at : size_dimensions(pattern)) {
    add_slopes({{at}}, shapes, features);
    for (double const unit : {2, 4, 8, 16, 32, 64, 128}) features.push_back({ragged, {{at}}, unit});
    for (auto const& other : all) add_slopes({other, {at}}, shapes, features);
    all.push_back({at});
  }
  if (all.size() > 2) add_slopes(all, shapes, features);
  for (std::size_t at = 0; at < pattern.dimensions(); ++at) {
    if (pattern.range(at).is_size()) continue;
    std::vector<long long> seen;
    for (auto const& shape : shapes) {
      if (std::count(seen.begin(), seen.end(), shape[at]) > 0) continue;
      seen.push_back(shape[at]);
      features.push_back({above, {{at}}, double(shape[at])});
    }
  }
  return features;
}

/// A family does not say which of its knobs are tiles. So these are guesses from a config's
/// numbers, among which the measurements decide: each number, then the products of two.
inline std::vector<double> possible_tiles(std::span<double const> numbers) {
  constexpr std::size_t most = 10;
  std::vector<double> tiles;
  auto const add = [&](double tile) {
    bool const is_new = std::count(tiles.begin(), tiles.end(), tile) == 0;
    if (tile >= 2 && tile <= 65'536 && tile == std::floor(tile) && is_new && tiles.size() < most)
      tiles.push_back(tile);
  };
  for (double const number : numbers) add(number);
  for (std::size_t a = 0; a < numbers.size(); ++a) {
    for (std::size_t b = 0; b < a; ++b) add(numbers[a] * numbers[b]);
  }
  return tiles;
}

/// How many tiles a GPU may work on at once: up to four on each multiprocessor, or one on a cluster
/// of two or four. A cluster cannot span two of the GPU's groups of multiprocessors, so the larger
/// ones leave some idle: an H200's 132 run 30.
inline std::vector<double> possible_waves(int multiprocessors) {
  constexpr double least_busy = 0.88;
  std::vector<int> counts{multiprocessors, 2 * multiprocessors, 4 * multiprocessors,
                          multiprocessors / 2};
  for (int count = multiprocessors / 4; 4 * count > least_busy * multiprocessors; --count)
    counts.push_back(count);
  std::erase(counts, 0);
  return {counts.begin(), counts.end()};
}

/// The waste of grids that tile one dimension and span any others, or that tile two.
inline std::vector<shape_feature> grid_features(id_pattern const& pattern,
                                                std::vector<double> tiles, int multiprocessors) {
  auto const sizes = size_dimensions(pattern);
  int const most_spanned = sizes.size() > 6 ? 2 : 3;
  auto const waves = possible_waves(multiprocessors);
  std::vector<shape_feature> features;
  auto const add = [&](std::vector<shape_feature::side> const& sides) {
    for (double const slots : waves) features.push_back({shape_feature::kind::waste, sides, slots});
  };
  tiles.push_back(1);
  for (std::size_t position = 0; position < sizes.size(); ++position) {
    std::size_t const at = sizes[position];
    for (double const tile : tiles) {
      if (tile > 1) features.push_back({shape_feature::kind::waste, {{at, tile}}});
      for (unsigned spanned = 0; spanned < 1U << sizes.size(); ++spanned) {
        bool const has_itself = (spanned >> position & 1) != 0;
        if (has_itself || std::popcount(spanned) > most_spanned) continue;
        std::vector<shape_feature::side> sides{{at, tile}};
        for (std::size_t other = 0; other < sizes.size(); ++other) {
          if ((spanned >> other & 1) != 0) sides.push_back({sizes[other]});
        }
        add(sides);
      }
      for (std::size_t const other : sizes) {
        for (double const across : tiles) {
          if (other > at && tile > 1 && across > 1) add({{at, tile}, {other, across}});
        }
      }
    }
  }
  return features;
}

}  // namespace tourney::detail
