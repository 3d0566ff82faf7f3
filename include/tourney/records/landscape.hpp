#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "tourney/search/evaluator.hpp"

namespace tourney::detail {

/// A workload with every config measured.
struct landscape {
  tourney::workload workload;
  std::vector<measurement> results;  ///< By config.
  bool has_costs = true;             ///< Without costs, a replay has no readiness.
  std::string timing{};              ///< How it was timed, in words; empty if unknown.
  std::string toolkit{};

  /// The fastest correct config.
  [[nodiscard]] std::optional<config> optimum() const {
    std::optional<config> best;
    for (config id = 0; id < results.size(); ++id) {
      if (results[id].ok() && (!best || results[id].us < results[*best].us)) best = id;
    }
    return best;
  }
};

/// Answers from a landscape, which must outlive it.
class replay_evaluator final : public evaluator {
 public:
  explicit replay_evaluator(landscape const& recorded) : recorded_(recorded) {}

  measurement measure(workload const& /*subject*/, config id, double /*best_us*/) override {
    return recorded_.results[id];
  }

  std::vector<measurement> compare(workload const& /*subject*/,
                                   std::span<config const> finalists) override {
    std::vector<measurement> results;
    for (config const id : finalists) results.push_back(recorded_.results[id]);
    return results;
  }

 private:
  landscape const& recorded_;
};

}  // namespace tourney::detail
