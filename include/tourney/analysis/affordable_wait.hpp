#pragma once

#include <algorithm>
#include <span>
#include <string>
#include <vector>

#include "tourney/analysis/effort.hpp"

namespace tourney::detail::analysis {

/// How much longer an arm that asks a model could wait for it, before an arm that asks none has
/// found kernels as fast in the same time. It is read from the curves of regret against seconds.
struct affordable_wait {
  std::string arm, rival;
  double seconds = 0;  ///< What the arm took to reach its last regret.
  double rival_seconds = 0;
  bool rival_catches_up = false;  ///< Otherwise its seconds are all that it was given.

  [[nodiscard]] double wait() const { return rival_seconds - seconds; }
};

inline std::vector<affordable_wait> affordable_waits(
    std::span<summary const> arms, std::span<std::vector<curve_point> const> curves) {
  std::vector<affordable_wait> waits;
  for (std::size_t arm = 0; arm < arms.size(); ++arm) {
    if (!(arms[arm].requests > 0.0) || curves[arm].empty()) continue;
    auto const is_as_good = [&](curve_point const& at) {
      return at.ratio <= curves[arm].back().ratio;
    };
    for (std::size_t rival = 0; rival < arms.size(); ++rival) {
      auto const& curve = curves[rival];
      if (arms[rival].requests != 0.0 || curve.empty()) continue;
      auto const level = std::find_if(curve.begin(), curve.end(), is_as_good);
      waits.push_back({arms[arm].arm, arms[rival].arm,
                       std::find_if(curves[arm].begin(), curves[arm].end(), is_as_good)->spent,
                       (level == curve.end() ? curve.back() : *level).spent, level != curve.end()});
    }
  }
  return waits;
}

}  // namespace tourney::detail::analysis
