#pragma once

// Slow to compile: include it from .ipp files only.

#include <functional>
#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "tourney/measure/sanitizer.hpp"
#include "tourney/measure/station.hpp"
#include "tourney/measure/worker_link.hpp"

namespace tourney::detail {

/// Measures in a worker process. The driver itself never touches the GPU.
class worker_evaluator final : public evaluator, public device_tools {
 public:
  explicit worker_evaluator(worker_options options) : worker_(std::move(options)) {}

  device_info info() {
    try {
      return decode<device_info>(worker_.call(worker_.request("info"), limits().open_seconds));
    } catch (candidate_failure const& cause) {
      if (cause.status != outcome::not_launched) {
        throw error(fmt::format("cannot start a worker: {}", cause.what()));
      }
      throw error(
          fmt::format("no usable GPU: {}.\nUse a machine that has one. Only a campaign can do "
                      "without, by replaying landscapes: run --replay DIR.",
                      cause.what()));
    }
  }

  void use(std::shared_ptr<compile_pool> pool) { worker_.use(std::move(pool)); }

  void open(workload const& subject) override { worker_.open(subject); }

  measurement measure(workload const& subject, config id, double best_us) override {
    look_ahead compiling(limits().pool.get(), subject, {&id, 1});
    compiling.next();
    stopwatch const cost;
    double const waited_before = worker_.waited_seconds();
    measurement result;
    try {
      result = ask<measurement>("measure", subject, {&id, 1},
                                [&](worker_request& asked) { asked.best_us = best_us; });
    } catch (candidate_failure const& cause) {
      result = blame(subject, id, cause);
    }
    open(subject);  // A new worker is the cost of the candidate that ended the last one.
    result.waited_seconds = worker_.waited_seconds() - waited_before;
    result.cost_seconds = cost.seconds() - result.waited_seconds;
    return result;
  }

  std::vector<measurement> compare(workload const& subject,
                                   std::span<config const> finalists) override {
    std::map<config, measurement> results;
    for (bool tried_alone = false;;) {
      std::vector<config> sound;
      for (config const id : finalists) {
        if (auto const known = disgraced_.find(key_of(subject, id)); known != disgraced_.end())
          results.insert(std::pair(id, known->second));
        if (!results.contains(id)) sound.push_back(id);
      }
      if (sound.empty()) break;
      try {
        auto const timed = ask<std::vector<measurement>>("compare", subject, sound);
        for (std::size_t at = 0; at < sound.size(); ++at) results[sound[at]] = timed[at];
      } catch (candidate_failure const& cause) {
        if (int const at = sound.size() == 1 ? 0 : worker_.last_worked_on(); at >= 0) {
          results[sound[at]] = blame(subject, sound[at], cause);
        } else if (std::exchange(tried_alone, true)) {
          for (config const id : sound) results[id] = failure(cause.status, cause.what());
        } else {  // It happened while all were being timed, so time each alone to find out whose it
                  // is.
          for (config const id : sound) {
            if (auto const alone = compare(subject, {&id, 1})[0]; !alone.ok()) results[id] = alone;
          }
        }
      }
    }
    std::vector<measurement> ordered;
    for (config const id : finalists) ordered.push_back(results.at(id));
    return ordered;
  }

  void scrutinise(workload const& subject, config id) override {
    if (auto const known = disgraced_.find(key_of(subject, id)); known != disgraced_.end()) {
      throw candidate_failure(known->second.status, known->second.message);
    }
    if (proven_.contains(key_of(subject, id))) return;
    try {
      // Here first, where a failure costs no start of a process.
      ask<accuracy>("check", subject, {&id, 1},
                    [](worker_request& asked) { asked.launches = launches_each; });
      check_in_fresh_process(subject, id);
      if (limits().sanitize) {
        for (char const* tool : {"memcheck", "racecheck"})
          sanitize(fresh_options(), tool, subject, id);
      }
    } catch (candidate_failure const& cause) {
      blame(subject, id, cause);
      throw;
    }
    proven_.insert(key_of(subject, id));
  }

  peer_comparison compare_with_peer(workload const& subject, config id) override {
    auto const results =
        ask<std::vector<measurement>>("bench", subject, {&id, 1}, {}, limits().open_seconds);
    return {results[0], results[1], worker_.opened().peer};
  }

  std::vector<std::string> hard_inputs(workload const& subject) override {
    open(subject);
    return worker_.opened().hard_inputs;
  }

  accuracy check(workload const& subject, config id, int hard_input) override {
    worker_.open(subject, {.hard_input = hard_input});
    return worker_.ask<accuracy>(worker_.request("check"), subject, {&id, 1},
                                 limits().candidate_seconds);
  }

  bool shares_state(workload const& subject, config id) override {
    return ask<bool>("shares", subject, {&id, 1});
  }

  std::vector<sabotage> prove_check(workload const& subject, config id) override {
    try {
      return ask<std::vector<sabotage>>("prove", subject, {&id, 1}, {}, limits().candidate_seconds);
    } catch (candidate_failure const& cause) {
      throw cause.in_context("while the check was being proved on inputs of zeros");
    }
  }

  void dump(workload const& subject, config id, std::string const& folder) override {
    ask<json>(
        "dump", subject, {&id, 1}, [&](worker_request& asked) { asked.text = folder; },
        limits().open_seconds);
  }

 private:
  static constexpr int launches_each = 100;

  /// By levels, since two descriptions of a workload may number an unlisted space differently.
  using subject_and_config = std::pair<std::string, point>;

  static subject_and_config key_of(workload const& subject, config id) {
    auto const levels = subject.space.levels(id);
    return {subject.id, {levels.begin(), levels.end()}};
  }

  [[nodiscard]] worker_options const& limits() const { return worker_.options(); }

  [[nodiscard]] worker_options fresh_options() const {
    worker_options options = limits();
    options.program.variables = {"CUDA_MODULE_LOADING=LAZY"};
    return options;
  }

  template <class Answer>
  Answer ask(std::string verb, workload const& subject, std::span<config const> ids,
             std::function<void(worker_request&)> const& adjust = {}, double more_seconds = 0) {
    open(subject);
    auto asked = worker_.request(std::move(verb));
    if (adjust) adjust(asked);
    return worker_.ask<Answer>(
        asked, subject, ids,
        limits().candidate_seconds * static_cast<double>(ids.size()) + more_seconds);
  }

  /// A config that was once wrong, or crashed, can pass another time, but must never win by that.
  measurement blame(workload const& subject, config id, candidate_failure const& cause) {
    measurement result = failure(cause.status, cause.what());
    if (disqualifies(cause.status)) disgraced_.insert({key_of(subject, id), result});
    return result;
  }

  /// Where no other config has run, on inputs that this one has not seen.
  void check_in_fresh_process(workload const& subject, config id) {
    worker_link fresh(fresh_options());
    auto const check_on = [&](input_set const& kind, int launches, std::string const& inputs) {
      try {
        fresh.open(subject, kind);
      } catch (worker_link::cannot_open const& lack) {
        if (lack.status != outcome::out_of_memory) throw;
        worker_.dismiss();  // Two copies of the workload do not fit.
        fresh.open(subject, kind);
      }
      auto asked = fresh.request("check");
      asked.launches = launches;
      try {
        fresh.ask<accuracy>(asked, subject, {&id, 1}, limits().candidate_seconds);
      } catch (candidate_failure const& cause) {
        throw cause.in_context("alone in a fresh process, " + inputs);
      }
    };
    check_on({.seed = 1, .guard_poison = poisons[1]}, launches_each, "on other inputs");
    auto const hard = fresh.opened().hard_inputs;
    // In any case a second set, for a kernel that remembers its first.
    if (hard.empty()) check_on({.seed = 2}, poisons.size(), "on a second set of inputs");
    for (int at = 1; at <= std::ssize(hard); ++at) {
      check_on({.seed = 2, .hard_input = at}, poisons.size(), "on " + hard[at - 1]);
    }
  }

  worker_link worker_;
  std::map<subject_and_config, measurement> disgraced_;
  std::set<subject_and_config> proven_;
};

}  // namespace tourney::detail
