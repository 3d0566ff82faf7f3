#pragma once

// What attempts and seconds buy. Curves and equal budgets use the times measured during the search.

#include <algorithm>
#include <cmath>
#include <limits>
#include <string>
#include <vector>

#include "tourney/analysis/contrasts.hpp"
#include "tourney/analysis/summaries.hpp"

namespace tourney::detail::analysis {

inline constexpr double never = std::numeric_limits<double>::infinity();

enum class effort { attempts, seconds };

/// A run's best time, in ms, within each of the ascending `limits`; `never` before it has one.
inline std::vector<double> best_within(run_row const& row, effort spent,
                                       std::span<double const> limits) {
  std::vector<double> bests;
  bests.reserve(limits.size());
  double best = never;
  auto next = row.improvements.begin();
  for (double const limit : limits) {
    for (; next != row.improvements.end(); ++next) {
      if ((spent == effort::seconds ? next->at_seconds : next->attempt) > limit) break;
      best = next->ms;
    }
    bests.push_back(best);
  }
  return bests;
}

/// All that a run spent; empty if its ledger does not show.
inline number spent_by(run_row const& row, effort spent) {
  if (!row.counts() || !row.last_attempt_seconds) return {};
  if (spent == effort::attempts) return row.attempted;
  return row.readiness() ? run_row::plausible(row.last_attempt_seconds) : number();
}

/// Up to 100 steps to the longest run's end: even in attempts, and geometric in seconds.
inline std::vector<double> effort_steps(run_grid const& grid, effort spent) {
  auto const totals = known(grid.rows(), [&](auto const& row) { return spent_by(row, spent); });
  if (totals.empty()) return {};
  double const last = *std::max_element(totals.begin(), totals.end());
  double const first = *std::min_element(totals.begin(), totals.end()) / 100;
  std::vector<double> steps;
  for (int step = 1; step <= 100; ++step) {
    steps.push_back(spent == effort::attempts ? std::ceil(last * step / 100)
                                              : last * std::pow(first / last, 1 - step / 100.0));
  }
  steps.erase(std::unique(steps.begin(), steps.end()), steps.end());
  return steps;
}

struct curve_point {
  double spent = 0;
  double ratio = 1;
  number low{}, high{};  ///< Within 1.96 standard errors over the workloads, which takes two.
};

/// An arm's best so far over each workload's yardstick: the median over repetitions, and the
/// geometric mean over workloads. It starts once every workload has a result, and ends with the
/// arm's longest run.
inline std::vector<curve_point> progress_curve(run_grid const& grid, std::size_t arm, effort spent,
                                               std::span<double const> steps,
                                               std::span<number const> yardsticks_ms) {
  std::vector<std::vector<double>> ratios(steps.size());
  double longest = 0;
  for (std::size_t workload = 0; workload < yardsticks_ms.size(); ++workload) {
    std::vector<std::vector<double>> bests;
    for (auto const& row : grid.runs(workload, arm)) {
      auto const total = spent_by(row, spent);
      if (total) bests.push_back(best_within(row, spent, steps));
      longest = std::max(longest, total.value_or(0));
    }
    for (std::size_t step = 0; step < steps.size() && !bests.empty(); ++step) {
      auto const middle = stats::median(known(bests, [&](auto const& run) { return run[step]; }));
      ratios[step].push_back(*middle / *yardsticks_ms[workload]);
    }
  }
  std::vector<curve_point> curve;
  for (std::size_t step = 0; step < steps.size() && longest > 0; ++step) {
    double const ratio = *stats::geometric_mean(ratios[step]);
    if (std::isfinite(ratio)) {
      auto& here = curve.emplace_back(curve_point{std::min(steps[step], longest), ratio});
      if (auto const spread =
              stats::deviation(known(ratios[step], [](double one) { return std::log(one); }))) {
        double const factor = std::exp(1.96 * *spread / std::sqrt(ratios[step].size()));
        here.low = ratio / factor;
        here.high = ratio * factor;
      }
    }
    if (steps[step] >= longest) break;
  }
  return curve;
}

struct equal_budget {
  double attempts = 0;
  std::vector<contrast> contrasts;
};

/// Contrasts at the smallest and the largest number of attempts that arms usually make, or at half
/// and all of it if those are the same, among the arms that get that far.
inline std::array<equal_budget, 2> equal_budgets(run_grid const& grid,
                                                 std::span<summary const> arms,
                                                 statistics const& method) {
  auto const usual = known(arms, &summary::attempts);
  if (usual.empty() || effort_steps(grid, effort::attempts).empty()) return {};
  double const most = std::floor(*std::max_element(usual.begin(), usual.end()));
  double const least = std::floor(*std::min_element(usual.begin(), usual.end()));
  auto const compare_at = [&](double attempts) {
    std::vector<std::size_t> entrants;
    for (std::size_t arm = 0; arm < arms.size(); ++arm) {
      if (attempts > 0 && arms[arm].attempts >= attempts) entrants.push_back(arm);
    }
    auto const best = [&](run_row const& row) {
      return run_row::plausible(best_within(row, effort::attempts, {&attempts, 1})[0]);
    };
    auto pairs = all_pairs(grid, {"best_so_far_ms", best}, entrants);
    test_together(grid, pairs, method);
    for (auto& pair : pairs) pair = without_log_ratios(std::move(pair));
    return equal_budget{attempts, std::move(pairs)};
  };
  return {compare_at(least < most ? least : std::floor(most / 2)), compare_at(most)};
}

/// When the arm that searches longer has made up for it with a faster kernel.
struct payoff {
  std::string longer, shorter;
  int workloads = 0;
  int paying_workloads = 0;  ///< Its wins in the contrast of latency.
  number launches;           ///< On the median workload; empty if that one never pays.
  bool clear = false;        ///< The longer search's kernels are faster beyond noise.
  bool llm_wait_missing = false;
};

inline payoff payoff_of(run_grid const& grid, summary_grid const& cells, contrast const& latency,
                        contrast const& readiness) {
  bool const numerator_longer = readiness.by_workload.ratio > 1.0;
  payoff found;
  found.longer = numerator_longer ? latency.numerator : latency.denominator;
  found.shorter = numerator_longer ? latency.denominator : latency.numerator;
  found.clear =
      latency.by_workload.clear() && (latency.by_workload.ratio < 1.0) == numerator_longer;
  found.llm_wait_missing = readiness.llm_wait_missing;
  std::vector<double> launches;
  for (std::size_t workload = 0; workload < cells.size(); ++workload) {
    number const log_ratio = latency.log_ratios[workload];
    summary const& longer = cells[workload][index_of(grid.arms(), found.longer)];
    summary const& shorter = cells[workload][index_of(grid.arms(), found.shorter)];
    if (!log_ratio || !longer.readiness_seconds || !shorter.readiness_seconds) continue;
    double const gain = numerator_longer ? -*log_ratio : *log_ratio;
    bool const pays = gain > stats::tie_tolerance;
    double const saved_seconds = *shorter.latency_ms / 1000 * -std::expm1(-gain);
    double const spent = std::max(0.0, *longer.readiness_seconds - *shorter.readiness_seconds);
    launches.push_back(pays ? spent / saved_seconds : never);
    found.paying_workloads += pays ? 1 : 0;
  }
  found.workloads = static_cast<int>(launches.size());
  if (auto const middle = stats::median(launches); middle && *middle < never) {
    found.launches = std::ceil(*middle);
  }
  return found;
}

}  // namespace tourney::detail::analysis
