#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>
#include <numeric>
#include <vector>

namespace tourney::detail {

/// `cost[shape][variant]`: the variant's best result on the shape; infinite if it cannot run it.
using cost_table = std::vector<std::vector<double>>;

/// The log of the cost of a shape that is left without a config. It outweighs any slowdown.
inline constexpr double unserved = 1e6;

/// The sum over shapes of the log of their best cost among `kept`.
inline double total_log_cost(cost_table const& cost, std::vector<std::size_t> const& kept) {
  double total = 0;
  for (auto const& shape : cost) {
    double best = std::numeric_limits<double>::infinity();
    for (std::size_t const variant : kept) best = std::min(best, shape[variant]);
    total += std::min(std::log(best), unserved);
  }
  return total;
}

/// The `most` variants with the least geometric mean cost. The choice is exact where the subsets
/// can be enumerated; past that, the least missed variant is dropped until they can.
inline std::vector<std::size_t> choose_variants(cost_table const& cost, std::size_t most) {
  constexpr double enumerable = 100'000;
  std::vector<std::size_t> pool(cost.front().size());
  std::iota(pool.begin(), pool.end(), std::size_t{0});

  auto const subsets = [&] {
    double count = 1;
    for (std::size_t at = 0; at < most; ++at) count *= double(pool.size() - at) / double(at + 1);
    return count;
  };
  while (pool.size() > most) {
    std::vector<char> taken(pool.size());
    std::fill_n(taken.begin(), subsets() <= enumerable ? most : pool.size() - 1, 1);
    std::vector<std::size_t> best;
    double least = std::numeric_limits<double>::infinity();
    do {
      std::vector<std::size_t> kept;
      for (std::size_t at = 0; at < pool.size(); ++at) {
        if (taken[at] != 0) kept.push_back(pool[at]);
      }
      if (double const total = total_log_cost(cost, kept); total < least) {
        least = total;
        best = std::move(kept);
      }
    } while (std::prev_permutation(taken.begin(), taken.end()));
    pool = std::move(best);
  }
  return pool;
}

}  // namespace tourney::detail
