#pragma once

// Slow to compile: include it from .ipp files only.

#include <algorithm>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "tourney/search/evaluator.hpp"
#include "tourney/search/measurement_json.hpp"
#include "tourney/measure/device.hpp"
#include "tourney/support/child_process.hpp"

namespace tourney::detail {

struct worker_options {
  std::vector<std::string> command;
  std::vector<std::string> variables;  ///< NAME=VALUE, ahead of this process's own environment.
  std::string objective = time_objective;
  double candidate_seconds = 10;
  double open_seconds = 300;
};

/// Measures in a worker process, which it replaces whenever a candidate hangs, faults or spoils it.
/// The driver itself never touches the GPU.
class worker_evaluator final : public evaluator {
 public:
  explicit worker_evaluator(worker_options options) : options_(std::move(options)) {}

  device_info info() {
    json const found = call({{"verb", "info"}}, options_.open_seconds);
    return {found.at("model"), found.at("sm"), found.at("toolkit")};
  }

  void open(workload const& subject) override {
    if (opened_ == subject.id) return;
    opened_.clear();
    try {
      peer_name_ = call({{"verb", "open"}, {"workload", subject.id}}, options_.open_seconds);
    } catch (candidate_failure const& failure) {
      throw error(fmt::format("cannot set up {}: {}", subject.id, failure.what()));
    }
    opened_ = subject.id;
  }

  measurement measure(workload const& subject, config id, double best_us) override {
    stopwatch const cost;
    measurement result;
    try {
      result = read_measurement(ask(subject, id, {{"verb", "measure"}, {"best_us", best_us}}));
    } catch (candidate_failure const& cause) {
      result = failure(cause.status, cause.what());
    }
    open(subject);  // A new worker is the cost of the candidate that ended the last one.
    result.cost_seconds = cost.seconds();
    return result;
  }

  std::vector<measurement> compare(workload const& subject,
                                   std::span<config const> finalists) override {
    auto results = try_compare(subject, finalists);
    if (finalists.size() < 2 || results.front().ok()) return results;

    // One of them failed them all. Find out which by trying each alone, then time the others.
    std::vector<config> sound;
    for (std::size_t at = 0; at < finalists.size(); ++at) {
      results[at] = try_compare(subject, finalists.subspan(at, 1)).front();
      if (results[at].ok()) sound.push_back(finalists[at]);
    }
    auto const timed = try_compare(subject, sound);
    auto next = timed.begin();
    for (auto& result : results) {
      if (result.ok()) result = *next++;
    }
    return results;
  }

  struct peer_comparison {
    measurement ours;
    measurement theirs;
    std::string peer;
  };

  peer_comparison compare_with_peer(workload const& subject, config id) {
    auto const results = interleave(subject, {&id, 1}, true);
    return {results[0], results[1], peer_name_};
  }

  /// This and the next two throw `candidate_failure` for a candidate that fails.
  accuracy check(workload const& subject, config id) {
    json const found = ask(subject, id, {{"verb", "check"}});
    return {found.at("relative_l2"), found.at("worst")};
  }

  std::vector<sabotage> prove_check(workload const& subject, config id) {
    json const found = ask(subject, id, {{"verb", "prove"}});
    std::vector<sabotage> mistakes;
    for (auto const& entry : found.items()) mistakes.push_back({entry.key(), entry.value()});
    return mistakes;
  }

  void dump(workload const& subject, config id, std::string const& folder) {
    open(subject);
    call({{"verb", "dump"}, {"folder", folder}, {"levels", levels_json(subject, id)}},
         options_.open_seconds);
  }

 private:
  static json levels_json(workload const& subject, config id) {
    auto const levels = subject.space.levels(id);
    return std::vector(levels.begin(), levels.end());
  }

  json ask(workload const& subject, config id, json request) {
    open(subject);
    request["levels"] = levels_json(subject, id);
    return call(std::move(request), options_.candidate_seconds);
  }

  std::vector<measurement> interleave(workload const& subject, std::span<config const> finalists,
                                      bool with_peer) {
    open(subject);
    json request{{"verb", "compare"}, {"with_peer", with_peer}, {"finalists", json::array()}};
    for (config const id : finalists) request["finalists"].push_back(levels_json(subject, id));
    double const seconds = options_.candidate_seconds * static_cast<double>(finalists.size()) +
                           (with_peer ? options_.open_seconds : 0);
    std::vector<measurement> results;
    for (auto const& entry : call(request, seconds)) results.push_back(read_measurement(entry));
    return results;
  }

  std::vector<measurement> try_compare(workload const& subject, std::span<config const> finalists) {
    if (finalists.empty()) return {};
    try {
      return interleave(subject, finalists, false);
    } catch (candidate_failure const& cause) {
      return std::vector(finalists.size(), failure(cause.status, cause.what()));
    }
  }

  json call(json request, double seconds) {
    if (!worker_) worker_.emplace(options_.command, options_.variables);
    request["objective"] = options_.objective;
    worker_->link().send(to_text(request));
    auto const line = worker_->link().receive(seconds);
    if (!line && !worker_->link().closed()) {
      dismiss();
      throw candidate_failure(outcome::timed_out, fmt::format("no result within {} s", seconds));
    }
    json reply = json::parse(line.value_or(""), nullptr, false);
    if (!reply.is_object()) throw candidate_failure(outcome::crashed, "the worker " + dismiss());
    if (reply.contains("answer")) return std::move(reply["answer"]);
    if (reply.at("spoiled")) dismiss();
    throw candidate_failure(read_outcome(reply.at("outcome")), reply.at("message"));
  }

  std::string dismiss() {
    std::string end = worker_->stop();
    worker_.reset();
    opened_.clear();
    return end;
  }

  worker_options options_;
  std::optional<worker_process> worker_;
  std::string opened_;
  std::string peer_name_;
};

}  // namespace tourney::detail
