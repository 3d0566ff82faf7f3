#pragma once

#include <algorithm>
#include <cstddef>
#include <numeric>
#include <set>
#include <vector>

#include "tourney/search/search_space.hpp"

namespace tourney::detail {

/// Up to `most` configs that differ in their `key(id)`: the default, then others in a fixed random
/// order.
template <class Key>
std::vector<config> sample_by(search_space const& space, std::size_t most, Key const& key) {
  std::vector<config> chosen;
  std::set<decltype(key(config{}))> seen;
  auto const offer = [&](config id) {
    if (chosen.size() < most && seen.insert(key(id)).second) chosen.push_back(id);
  };
  if (auto const usual = space.default_config()) offer(*usual);
  random_stream random(0);
  if (space.listed()) {
    std::vector<config> order(space.size());
    std::iota(order.begin(), order.end(), config{0});
    random.shuffle(order);
    std::for_each(order.begin(), order.end(), offer);
    return chosen;
  }
  constexpr int most_draws_in_vain = 200;
  for (int in_vain = 0; chosen.size() < most && in_vain < most_draws_in_vain;) {
    std::size_t const before = chosen.size();
    offer(*space.find(space.draw(random, 1).front()));
    in_vain = chosen.size() > before ? 0 : in_vain + 1;
  }
  return chosen;
}

inline std::vector<config> sample_configs(search_space const& space, std::size_t most) {
  return sample_by(space, most, [](config id) { return id; });
}

/// One config of each of these variants.
inline std::vector<config> sample_variants(search_space const& space, std::size_t most) {
  return sample_by(space, most, [&](config id) { return space.variant_of(id); });
}

}  // namespace tourney::detail
