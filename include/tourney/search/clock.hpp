#pragma once

#include <algorithm>

#include "tourney/support/stopwatch.hpp"

namespace tourney::detail {

enum class timekeeping { live, replayed };

/// A run's one clock. Live, it is wall time plus the waits that recorded replies stand in for.
/// Replayed, it counts recorded costs alone, so that a seed gives the same bytes on any machine.
class run_clock {
 public:
  explicit run_clock(timekeeping kind) : live_(kind == timekeeping::live) {}

  [[nodiscard]] double seconds() const { return (live_ ? wall_.seconds() : 0) + simulated_; }

  /// Accounts for a measurement, which on a live clock has already taken its time.
  void charge(double cost_seconds) { simulated_ += live_ ? 0 : cost_seconds; }

  /// Takes back time that has just passed, and was not the run's to spend.
  void leave_out(double seconds) { simulated_ -= live_ ? seconds : 0; }

  /// Skips ahead to `time`, without sleeping, if it is still to come.
  void advance_to(double time) { simulated_ += std::max(0.0, time - seconds()); }

 private:
  bool live_;
  stopwatch wall_;
  double simulated_ = 0;
};

}  // namespace tourney::detail
