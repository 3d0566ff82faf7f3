#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <string>
#include <vector>

#include "tourney/analysis/contrasts.hpp"

namespace tourney::detail::analysis {

/// Whether two arms are shown to be alike, by workload or by family.
struct likeness {
  number p, corrected_p;  ///< Empty without a margin.
  bool shown = false;
  number detectable;  ///< The smallest ratio above 1 that would be found four times in five.
};

struct equivalence {
  contrast latency;
  likeness by_workload{}, by_family{};
};

/// Two one-sided tests (Schuirmann, 1987): that the centre lies above −margin, and below +margin.
inline double equivalence_p(std::vector<double> const& logs, double log_margin,
                            statistics const& method) {
  double largest = 0;
  for (double const side : {1, -1}) {
    auto const inside = known(logs, [&](double value) { return log_margin - side * value; });
    // A test is two-sided, and does not say which side it saw.
    if (*stats::mean(inside) <= 0 || *stats::median(inside) <= 0) return 1;
    largest =
        std::max(largest, stats::require_chance(method.test.apply(inside), method.test.name) / 2);
  }
  return largest;
}

/// The z that a normal variable passes with this chance.
inline double normal_upper_quantile(double chance) {
  double low = 0;
  double high = 10;
  while (high - low > 1e-9) {
    double const middle = (low + high) / 2;
    (std::erfc(middle / std::sqrt(2)) / 2 > chance ? low : high) = middle;
  }
  return low;
}

/// For log ratios as spread as these, as one of so many `tests`. It is the paired t-test's
/// (Guenther, 1981) at a rank test's efficiency. Empty if no effect at all could pass the study's
/// test.
inline number detectable_ratio(std::vector<double> const& logs, std::size_t tests,
                               statistics const& method) {
  constexpr double efficiency = 0.955;
  if (logs.size() < 2) return {};
  std::vector<double> all_wins(logs.size());
  for (std::size_t at = 0; at < logs.size(); ++at)
    all_wins[at] = -1 - 1e-3 * static_cast<double>(at);
  double const least_p =
      stats::corrected(std::vector(tests, method.test.apply(all_wins)), method)[0];
  double const z = normal_upper_quantile(stats::significance / 2 / static_cast<double>(tests));
  double const units = efficiency * static_cast<double>(logs.size()) - z * z / 2;
  if (least_p >= stats::significance || units <= 0) return {};
  return std::exp((z + normal_upper_quantile(0.2)) * *stats::deviation(logs) / std::sqrt(units));
}

/// For each contrast of latency, which are the first half of `contrasts`.
inline std::vector<equivalence> equivalences(run_grid const& grid,
                                             std::span<contrast const> contrasts,
                                             number margin_percent, statistics const& method) {
  std::vector<equivalence> all;
  for (auto const& pair : contrasts.first(contrasts.size() / 2))
    all.push_back({without_log_ratios(pair)});
  double const log_margin = std::log1p(margin_percent.value_or(0) / 100);
  for (bool const by_family : {false, true}) {
    auto const effect = by_family ? &contrast::by_family : &contrast::by_workload;
    auto const level = by_family ? &equivalence::by_family : &equivalence::by_workload;
    auto const tests =
        known(contrasts, [&](contrast const& pair) { return (pair.*effect).p; }).size();
    std::vector<double> p_values;
    for (std::size_t at = 0; at < all.size(); ++at) {
      auto const logs = by_family ? family_log_ratios(grid, contrasts[at])
                                  : known(contrasts[at].log_ratios, std::identity());
      likeness& found = all[at].*level;
      found.detectable = detectable_ratio(logs, tests, method);
      if (margin_percent && logs.size() > 1)
        p_values.push_back(*(found.p = equivalence_p(logs, log_margin, method)));
    }
    if (p_values.empty()) continue;
    p_values = stats::corrected(p_values, method);
    auto next = p_values.begin();
    for (auto& one : all) {
      likeness& found = one.*level;
      if (!found.p) continue;
      found.corrected_p = *next++;
      auto const& interval = one.latency.*effect;
      found.shown = found.corrected_p < stats::significance &&
                    std::log(*interval.low) > -log_margin && std::log(*interval.high) < log_margin;
    }
  }
  return all;
}

}  // namespace tourney::detail::analysis
