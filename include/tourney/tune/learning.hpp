#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "tourney/support/entry.hpp"
#include "tourney/tune/fewest_variants.hpp"
#include "tourney/tune/shape_features.hpp"

namespace tourney::detail {

/// A few configs, each timed on many shapes.
struct dispatch_evidence {
  id_pattern pattern;
  int multiprocessors = 0;                     ///< 0 if unknown.
  std::vector<std::vector<double>> numbers{};  ///< By config: the values of its knobs.
  std::vector<extents> shapes{};
  cost_table cost{};           ///< By shape and config. Each shape has a finite one.
  std::vector<double> best{};  ///< By shape: the least cost of any config, among these or not.
};

/// The logarithm of a config's cost, but for a part that all configs share.
struct cost_estimate {
  struct term {
    double weight = 0;
    shape_feature feature;
  };

  double constant = 0;
  std::vector<term> terms{};

  [[nodiscard]] double operator()(extents const& shape) const {
    double sum = constant;
    for (auto const& [weight, feature] : terms) sum += weight * feature(shape);
    return sum;
  }
};

/// Costs as multiples of the shapes' best.
struct loss_summary {
  double mean = 1;  ///< Geometric.
  double worst = 1;
};

struct learned_dispatch {
  std::vector<std::size_t> order{};  ///< The configs, from the one whose worst loss was least.
  /// By config. Empty if on held-out shapes they did no better than `order`.
  std::vector<cost_estimate> estimates{};
  std::optional<loss_summary> held_out{};  ///< Empty with too few shapes to hold any out.
};

/// Each shape is held out of one of five fits, and judged by that one.
TOURNEY_ENTRY learned_dispatch learn_dispatch(dispatch_evidence const& evidence);

}  // namespace tourney::detail

#ifndef TOURNEY_PRECOMPILED
#include "tourney/tune/learning.ipp"
#endif
