#pragma once

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "tourney/support/error.hpp"

namespace tourney::detail {

/// The millijoules that one slice of work takes, on a board that is kept busy with such slices of
/// about `slice_seconds`. The board has `seconds()`, `millijoules()`, `enqueue_slice()` and the
/// number of `finished_slices()`.
///
/// Its counter moves in steps, about a tenth of a second apart, so the window starts and ends on
/// one. A slice may be far longer than that: the window then holds a whole number of slices, as
/// nearly as the steps allow, and those at its edges count by the share that lies inside it.
template <class Board>
double millijoules_per_slice(Board& board, double slice_seconds) {
  constexpr double warm_seconds = 0.05;
  constexpr double least_window_seconds = 0.25;
  constexpr double patience_seconds = 3;
  constexpr long long in_flight = 3;

  long long queued = 0;
  std::vector<std::pair<double, double>> progress{{board.seconds(), 0}};  // Slices, by the time.
  auto const note_progress = [&] {
    auto const done = static_cast<double>(board.finished_slices());
    if (done > progress.back().second) progress.emplace_back(board.seconds(), done);
  };
  auto const next_step = [&](double not_before) {
    for (auto last = board.millijoules(); board.seconds() < not_before + patience_seconds;) {
      note_progress();
      long long const ahead = slice_seconds > least_window_seconds ? in_flight - 1 : in_flight;
      for (; queued < board.finished_slices() + ahead; ++queued) board.enqueue_slice();
      auto const now = board.millijoules();
      if (std::exchange(last, now) != now && board.seconds() >= not_before)
        return std::pair(board.seconds(), now);
    }
    throw error("the GPU's energy counter does not move");
  };
  // The first step after the start may still hold idle time, but it only opens the window.
  auto const [start, before] = next_step(board.seconds() + warm_seconds);
  auto const [end, after] =
      next_step(start + std::ceil(least_window_seconds / slice_seconds) * slice_seconds);
  while (progress.back().second < static_cast<double>(queued)) note_progress();

  auto const slices_at = [&](double time) {
    auto const next =
        std::lower_bound(progress.begin() + 1, progress.end() - 1, std::pair(time, 0.0));
    return std::lerp(next[-1].second, next->second,
                     std::min(1.0, (time - next[-1].first) / (next->first - next[-1].first)));
  };
  return static_cast<double>(after - before) / (slices_at(end) - slices_at(start));
}

}  // namespace tourney::detail
