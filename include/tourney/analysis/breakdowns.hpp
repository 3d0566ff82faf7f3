#pragma once

// Latency contrasts on parts of the workloads. They explain the main tests, and are not corrected.

#include <algorithm>
#include <string>
#include <vector>

#include "tourney/analysis/contrasts.hpp"
#include "tourney/analysis/summaries.hpp"

namespace tourney::detail::analysis {

struct family_effect {
  std::string numerator, denominator, family;
  stats::effect within;
  number ratio_without;  ///< Over the workloads of all other families.
};

/// By family. There may be millions over all contrasts, so they are made as they are needed.
inline std::vector<family_effect> family_effects(run_grid const& grid, contrast const& pair) {
  std::vector<family_effect> effects;
  auto const& all = pair.by_workload;
  for (auto const& [family, workloads] : grid.families()) {
    auto const within = stats::describe(log_ratios_of(pair, workloads));
    number without;
    if (all.units > within.units) {
      without = std::exp(
          (all.units * std::log(*all.ratio) - within.units * std::log(within.ratio.value_or(1))) /
          (all.units - within.units));
    }
    effects.push_back({pair.numerator, pair.denominator, family, within, without});
  }
  return effects;
}

/// How much of its name says that `control` is `arm` without retrieval, as `llm` is of
/// `contextual_rag_llm+neighbours=5`, and `auto+no_corpus` of `auto`. 0 if it does not say so.
inline std::size_t likeness_of_names(std::string_view arm, std::string_view control) {
  auto const stem = [](std::string_view name) { return name.substr(0, name.find('+')); };
  if (arm.find("+placebo") != std::string_view::npos) return 0;  // It retrieves nothing real.
  return stem(arm).ends_with(stem(control)) ? stem(control).size() : 0;
}

/// A retrieving arm over its control. A workload is treated if retrieval reached any of its runs.
struct retrieval_effect {
  std::string arm, control;
  int runs = 0;
  int treated_runs = 0;
  stats::effect treated, untreated;

  /// Any other control differs from the arm in more than retrieval, for all that names tell.
  [[nodiscard]] bool is_isolated() const { return likeness_of_names(arm, control) > 0; }
};

/// The arm without retrieval whose name is most like this one's, or else the first without.
inline std::optional<std::size_t> control_for(summary const& arm, std::span<summary const> arms) {
  auto const shared = [&](summary const& other) { return likeness_of_names(arm.arm, other.arm); };
  std::optional<std::size_t> control;
  for (std::size_t at = 0; at < arms.size(); ++at) {
    if (arms[at].retrieves) continue;
    if (!control || shared(arms[at]) > shared(arms[*control])) control = at;
  }
  return control;
}

inline std::vector<retrieval_effect> retrieval_effects(run_grid const& grid,
                                                       summary_grid const& cells,
                                                       std::span<summary const> arms,
                                                       statistics const& method) {
  std::vector<retrieval_effect> effects;
  for (std::size_t arm = 0; arm < arms.size(); ++arm) {
    if (!arms[arm].retrieves) continue;
    auto& found = effects.emplace_back(
        retrieval_effect{arms[arm].arm, "", arms[arm].runs, arms[arm].treated, {}, {}});
    auto const control = control_for(arms[arm], arms);
    if (!control) continue;
    std::vector<std::size_t> treated;
    std::vector<std::size_t> untreated;
    for (std::size_t workload = 0; workload < cells.size(); ++workload) {
      (cells[workload][arm].treated > 0 ? treated : untreated).push_back(workload);
    }
    auto const pair = pair_up(grid, latency_measure(), arm, *control);
    found.control = pair.denominator;
    found.treated = stats::estimate(log_ratios_of(pair, treated), method);
    found.untreated = stats::estimate(log_ratios_of(pair, untreated), method);
  }
  return effects;
}

}  // namespace tourney::detail::analysis
