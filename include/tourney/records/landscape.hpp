#pragma once

#include <algorithm>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "tourney/search/evaluator.hpp"
#include "tourney/search/variant_queue.hpp"

namespace tourney::detail {

/// A workload with every config measured.
struct landscape {
  tourney::workload workload;
  std::vector<measurement> results;  ///< By config.
  bool has_costs = true;             ///< Without costs, a replay has no readiness.
  std::string timing{};              ///< How it was timed, in words; empty if unknown.
  std::string toolkit{};

  [[nodiscard]] bool has_compile_times() const {
    return std::any_of(results.begin(), results.end(),
                       [](measurement const& result) { return result.compile_seconds > 0; });
  }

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

/// Has every variant cached, at its recorded compile time, which a run then charges to its clock.
/// The landscape must outlive it. Threads may share it.
class replay_compiler final : public variant_queue {
 public:
  explicit replay_compiler(landscape const& recorded) : recorded_(recorded) {}

  ticket request(workload const& /*subject*/, config id) override { return id; }
  std::optional<compile_report> poll(ticket asked) override {
    return compile_report{recorded_.results[asked].compile_seconds, true};
  }
  void wait(std::span<ticket const> /*asked*/, double /*seconds*/) override {}
  void withdraw(ticket /*asked*/) override {}

 private:
  landscape const& recorded_;
};

}  // namespace tourney::detail
