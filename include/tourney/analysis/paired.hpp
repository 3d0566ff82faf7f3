#pragma once

#include <algorithm>
#include <numeric>
#include <string>
#include <vector>

#include "tourney/analysis/bootstrap.hpp"
#include "tourney/analysis/statistics.hpp"
#include "tourney/analysis/wilcoxon.hpp"

namespace tourney {

struct wilcoxon {
  static constexpr char const* name = "Wilcoxon";
  static std::string describe() { return "Wilcoxon’s signed-rank test"; }

  static double p_value(std::span<double const> logs) {
    return detail::stats::signed_rank_test({logs.begin(), logs.end()}).p;
  }
};

/// The percentile interval of resampled means.
template <int Resamples = 200'000>
struct bootstrap {
  static_assert(Resamples >= 100, "tourney: a bootstrap needs at least 100 resamples");

  static constexpr char const* name = "bootstrap";

  static std::string describe() {
    if (Resamples % 1000 != 0) return std::to_string(Resamples) + " resamples";
    return std::to_string(Resamples / 1000) + "k resamples";
  }

  static confidence_interval interval(std::span<double const> logs) {
    return detail::stats::bootstrap_mean({logs.begin(), logs.end()}, Resamples);
  }
};

/// The step-down correction of Holm (1979).
struct holm {
  static constexpr char const* name = "Holm";
  static std::string describe() { return "Holm’s correction"; }

  static std::vector<double> correct(std::vector<double> p_values) {
    std::vector<std::size_t> order(p_values.size());
    std::iota(order.begin(), order.end(), std::size_t{0});
    std::sort(order.begin(), order.end(),
              [&](auto a, auto b) { return p_values[a] < p_values[b]; });
    auto remaining = static_cast<double>(order.size());
    double highest = 0;
    for (auto const at : order)
      p_values[at] = highest = std::clamp(p_values[at] * remaining--, highest, 1.0);
    return p_values;
  }
};

/// A study's statistics: arms are compared in pairs, on the same workloads and seeds.
template <class Test = wilcoxon, class Interval = bootstrap<>, class Correction = holm>
struct paired {
  static_assert(paired_test<Test>,
                "tourney: a test needs a name, and double p_value(std::span<double const>); see "
                "docs/policies/statistics.md");
  static_assert(interval_method<Interval>,
                "tourney: an interval needs a name, and tourney::confidence_interval "
                "interval(std::span<double const>); see docs/policies/statistics.md");
  static_assert(correction_method<Correction>,
                "tourney: a correction needs a name, and std::vector<double> "
                "correct(std::vector<double>); see docs/policies/statistics.md");
};

namespace detail {

struct statistics {
  any_test test;
  any_interval interval;
  any_correction correction;
};

template <class Test, class Interval, class Correction>
statistics erase_statistics(paired<Test, Interval, Correction> /*policy*/) {
  using logs = std::span<double const>;
  return {erase_method<any_test, Test>([](logs all) { return Test{}.p_value(all); }),
          erase_method<any_interval, Interval>([](logs all) { return Interval{}.interval(all); }),
          erase_method<any_correction, Correction>(
              [](std::vector<double> all) { return Correction{}.correct(std::move(all)); })};
}

}  // namespace detail

}  // namespace tourney
