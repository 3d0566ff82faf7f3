#pragma once

#include <memory>

#include "tourney/arms/arm.hpp"
#include "tourney/support/entry.hpp"

namespace tourney {

/// The default for tuning: Bayesian optimisation with a Gaussian process made for kernels' knobs.
/// It needs no LLM, and starts from the results of similar workloads if the campaign has a corpus.
/// See docs/search.md.
class auto_search {
 public:
  static constexpr arm_traits traits{.name = "auto"};

  TOURNEY_ENTRY void set_up(detail::arm_setup& setup);
  TOURNEY_ENTRY void search(run& current) const;

 private:
  std::shared_ptr<detail::corpus const> corpus_;
};

}  // namespace tourney

#ifndef TOURNEY_PRECOMPILED
#include "tourney/arms/auto.ipp"
#endif
