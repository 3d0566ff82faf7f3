#pragma once

#include <tourney/tourney.hpp>

/// Longer blocks cost more each, and fewer are needed.
struct cost_model : tourney::evaluator {
  static constexpr char const* name = "cost model";

  tourney::measurement measure(tourney::workload const& subject, tourney::config id,
                               double /*best_us*/) override {
    double const block = subject.space.value(id, 0).number;
    return {.us = block + static_cast<double>(subject.shape[0].extent) / block, .samples = 1};
  }

  std::vector<tourney::measurement> compare(tourney::workload const& subject,
                                            std::span<tourney::config const> ids) override {
    std::vector<tourney::measurement> results;
    for (auto const id : ids) results.push_back(measure(subject, id, 0));
    return results;
  }
};
