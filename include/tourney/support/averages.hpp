#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numeric>
#include <optional>
#include <span>
#include <vector>

namespace tourney::detail::stats {

/// Empty where nothing was measured, so that no zero or NaN stands in for it.
using number = std::optional<double>;

/// Interpolates between order statistics (Hyndman and Fan's type 7). Reorders `values`, of which
/// there must be at least one.
inline double quantile(std::span<double> values, double share) {
  double const position = share * static_cast<double>(values.size() - 1);
  double const fraction = position - std::floor(position);
  auto const below = values.begin() + static_cast<std::ptrdiff_t>(position);
  std::nth_element(values.begin(), below, values.end());
  if (fraction == 0) return *below;
  return (1 - fraction) * *below + fraction * *std::min_element(below + 1, values.end());
}

inline number median(std::vector<double> values) {
  return values.empty() ? number() : quantile(values, 0.5);
}

/// The median absolute deviation, as a share of the median. 0 unless that is positive.
inline double relative_spread(std::vector<double> values) {
  double const centre = median(values).value_or(0);
  for (double& value : values) value = std::abs(value - centre);
  return centre > 0 ? *median(std::move(values)) / centre : 0;
}

inline number mean(std::span<double const> values) {
  if (values.empty()) return {};
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

/// The sample's standard deviation, which takes two values.
inline number deviation(std::vector<double> const& values) {
  if (values.size() < 2) return {};
  double const centre = *mean(values);
  double squares = 0;
  for (double const value : values) squares += (value - centre) * (value - centre);
  return std::sqrt(squares / static_cast<double>(values.size() - 1));
}

inline number geometric_mean(std::vector<double> values) {
  for (double& value : values) value = std::log(value);
  auto const centre = mean(values);
  return centre ? std::exp(*centre) : number();
}

}  // namespace tourney::detail::stats
