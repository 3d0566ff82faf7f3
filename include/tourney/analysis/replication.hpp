#pragma once

#include <string>
#include <vector>

#include "tourney/analysis/contrasts.hpp"

namespace tourney::detail::analysis {

/// -1 if the numerator is lower beyond noise, 1 if it is higher, and otherwise 0.
inline int direction(stats::effect const& found) {
  if (!found.clear()) return 0;
  return *found.ratio < 1 ? -1 : 1;
}

/// One contrast in two studies.
struct replication {
  contrast ours, theirs;

  [[nodiscard]] bool is_latency() const { return ours.outcome == latency_measure().name; }

  [[nodiscard]] char const* verdict(stats::effect contrast::*level) const {
    if (!(ours.*level).ratio || !(theirs.*level).ratio || ours.llm_wait_missing ||
        theirs.llm_wait_missing) {
      return "untested";
    }
    int const here = direction(ours.*level);
    int const there = direction(theirs.*level);
    if (there == 0) return here == 0 ? "both unclear" : "new";
    if (here == 0) return "not found";
    if (here != there) return "reversed";
    // Beyond noise, both have intervals.
    bool const below = (ours.*level).high < (theirs.*level).low;
    if (!below && (ours.*level).low <= (theirs.*level).high) return "holds";
    return below == ((ours.*level).ratio < 1.0) ? "larger" : "smaller";
  }
};

/// The other study's arms take our order, so that each ratio has the same numerator. Those that we
/// lack still count in its correction.
inline std::vector<std::string> reference_arms(std::vector<std::string> const& our_arms,
                                               run_rows const& other) {
  auto arms = chosen_arms(other, {});
  std::stable_sort(arms.begin(), arms.end(), [&](auto const& a, auto const& b) {
    return index_of(our_arms, a) < index_of(our_arms, b);
  });
  if (arms.size() < 2 || index_of(our_arms, arms[1]) == our_arms.size()) {
    throw error(fmt::format("the reference shares no pair of arms with this study; it has {:.400}",
                            fmt::to_string(fmt::join(arms, ", "))));
  }
  return arms;
}

inline std::vector<replication> replicate(std::vector<std::string> const& our_arms,
                                          std::span<contrast const> ours, run_rows other,
                                          statistics const& method) {
  auto const arms = reference_arms(our_arms, other);
  std::vector<replication> both;
  for (auto const& theirs : main_contrasts(run_grid(std::move(other.rows), arms), method)) {
    for (auto const& pair : ours) {
      if (pair.outcome == theirs.outcome && pair.numerator == theirs.numerator &&
          pair.denominator == theirs.denominator) {
        both.push_back({without_log_ratios(pair), without_log_ratios(theirs)});
      }
    }
  }
  return both;
}

}  // namespace tourney::detail::analysis
