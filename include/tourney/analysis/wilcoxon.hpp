#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numeric>
#include <span>
#include <vector>

namespace tourney::detail::stats {

inline constexpr std::size_t max_exact_pairs = 50;

/// Log ratios closer than this are tied: log(a/b) and -log(b/a) may differ by rounding.
inline constexpr double tie_tolerance = 1e-12;

struct signed_rank_result {
  double p = 1;              ///< Two-sided.
  double rank_biserial = 0;  ///< Positive when the differences tend to be negative.
  int negative = 0;
  int zero = 0;
  int positive = 0;
};

/// Twice the ranks of differences that are sorted by size: the mean rank of a tie is then whole.
inline std::vector<std::size_t> doubled_ranks(std::span<double const> sorted) {
  std::vector<std::size_t> ranks;
  for (std::size_t first = 0, last = 0; first < sorted.size(); first = last) {
    double const size = std::abs(sorted[first]);
    while (last < sorted.size() && std::abs(sorted[last]) - size <= tie_tolerance) ++last;
    ranks.resize(last, first + last + 1);
  }
  return ranks;
}

/// The chance that a random subset of `ranks` sums to at most `limit`.
inline double exact_tail(std::span<std::size_t const> ranks, std::size_t limit) {
  std::vector<double> subsets(limit + 1);  // Counts up to 2⁵⁰, which doubles hold exactly.
  subsets[0] = 1;
  for (std::size_t const rank : ranks) {
    for (std::size_t sum = limit; sum >= rank; --sum) subsets[sum] += subsets[sum - rank];
  }
  return std::ldexp(std::accumulate(subsets.begin(), subsets.end(), 0.0),
                    -static_cast<int>(ranks.size()));
}

/// The same by the normal approximation. Taking the variance from the ranks corrects for ties.
inline double normal_tail(std::span<std::size_t const> ranks, std::size_t limit) {
  double centre = 0;
  double variance = 0;
  for (std::size_t const rank : ranks) {
    centre += static_cast<double>(rank) / 2;
    variance += static_cast<double>(rank * rank) / 4;
  }
  return std::erfc((centre - static_cast<double>(limit)) / std::sqrt(2 * variance)) / 2;
}

/// Wilcoxon's signed-rank test of finite differences. Zeros are dropped.
inline signed_rank_result signed_rank_test(std::vector<double> differences) {
  signed_rank_result result;
  result.zero = static_cast<int>(
      std::erase_if(differences, [](double value) { return std::abs(value) <= tie_tolerance; }));
  if (differences.empty()) return result;
  std::sort(differences.begin(), differences.end(),
            [](double a, double b) { return std::abs(a) < std::abs(b); });
  auto const ranks = doubled_ranks(differences);
  std::size_t below = 0;
  std::size_t above = 0;
  for (std::size_t at = 0; at < ranks.size(); ++at) {
    (differences[at] < 0 ? below : above) += ranks[at];
    ++(differences[at] < 0 ? result.negative : result.positive);
  }
  auto const tail = ranks.size() <= max_exact_pairs ? exact_tail : normal_tail;
  result.p = std::min(1.0, 2 * tail(ranks, std::min(below, above)));
  result.rank_biserial = 2 * static_cast<double>(below) / static_cast<double>(below + above) - 1;
  return result;
}

}  // namespace tourney::detail::stats
