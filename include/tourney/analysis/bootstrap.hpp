#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "tourney/analysis/statistics.hpp"
#include "tourney/support/averages.hpp"
#include "tourney/support/random.hpp"

namespace tourney::detail::stats {

/// The 95% percentile interval of the mean of `values`, of which there must be at least one. It
/// depends on nothing else, not even on their order.
inline confidence_interval bootstrap_mean(std::vector<double> values, int resamples) {
  std::sort(values.begin(), values.end());
  std::uint64_t const count = values.size();
  double const* const pool = values.data();
  random_stream random(count);
  std::vector<double> means(resamples);
  for (double& resampled : means) {
    // This loop is most of an analysis's time. Each half of a draw picks a value, by a
    // multiplication in place of a division (Lemire, 2019).
    double sum = count % 2 == 1 ? pool[(random.bits() >> 32) * count >> 32] : 0;
    for (std::uint64_t pairs = count / 2; pairs > 0; --pairs) {
      std::uint64_t const bits = random.bits();
      sum += pool[(bits >> 32) * count >> 32] + pool[(bits & 0xffffffffU) * count >> 32];
    }
    resampled = sum / static_cast<double>(count);
  }
  return {quantile(means, 0.025), quantile(means, 0.975)};
}

}  // namespace tourney::detail::stats
