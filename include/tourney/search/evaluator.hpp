#pragma once

#include <span>
#include <vector>

#include "tourney/search/measurement.hpp"
#include "tourney/search/workload.hpp"

namespace tourney {

/// Turns configs into measurements. A candidate's failure is a result; an exception means that
/// the workload cannot be measured at all.
class evaluator {
 public:
  virtual ~evaluator() = default;

  /// Pays the one-off costs of a workload, outside every run.
  virtual void open(workload const& /*subject*/) {}

  /// Checks a config, then times it. Sampling may stop early once it is clearly slower than
  /// `best_us`, which is infinite while there is no best.
  virtual measurement measure(workload const& subject, config id, double best_us) = 0;

  /// Checks finalists again and times them on fresh samples, interleaved so that drift favours
  /// none.
  virtual std::vector<measurement> compare(workload const& subject,
                                           std::span<config const> finalists) = 0;

  /// Of the GPU behind it, from which a dispatch learns waves of blocks. 0 if unknown.
  virtual int multiprocessors() { return 0; }
};

}  // namespace tourney
