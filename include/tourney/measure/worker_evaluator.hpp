#pragma once

// Slow to compile: include it from .ipp files only.

#include <algorithm>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "tourney/measure/device.hpp"
#include "tourney/measure/messages.hpp"
#include "tourney/measure/station.hpp"
#include "tourney/support/child_process.hpp"

namespace tourney::detail {

struct worker_options {
  child_options program;
  std::string objective = time_objective;
  double candidate_seconds = 10;
  double open_seconds = 300;
};

/// Measures in a worker process, which it replaces whenever a candidate hangs, faults or spoils it.
/// The driver itself never touches the GPU.
class worker_evaluator final : public evaluator, public device_tools {
 public:
  explicit worker_evaluator(worker_options options) : options_(std::move(options)) {}

  device_info info() {
    try {
      return decode<device_info>(call(request("info"), options_.open_seconds));
    } catch (candidate_failure const& cause) {
      if (cause.status != outcome::not_launched) {
        throw error(fmt::format("cannot start a worker: {}", cause.what()));
      }
      throw error(
          fmt::format("no usable GPU: {}.\nUse a machine that has one, or replay landscapes "
                      "with run --replay DIR.",
                      cause.what()));
    }
  }

  void open(workload const& subject) override {
    if (opened_ == subject.id) return;
    opened_.clear();
    try {
      peer_name_ = call(request("open", subject.id), options_.open_seconds);
    } catch (candidate_failure const& failure) {
      throw error(fmt::format("cannot set up {}: {}", subject.id, failure.what()));
    }
    opened_ = subject.id;
  }

  measurement measure(workload const& subject, config id, double best_us) override {
    stopwatch const cost;
    measurement result;
    try {
      auto asked = request("measure");
      asked.best_us = best_us;
      result = ask<measurement>(asked, subject, {&id, 1}, options_.candidate_seconds);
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

  peer_comparison compare_with_peer(workload const& subject, config id) override {
    auto const results = ask<std::vector<measurement>>(
        request("bench"), subject, {&id, 1}, options_.candidate_seconds + options_.open_seconds);
    return {results[0], results[1], peer_name_};
  }

  accuracy check(workload const& subject, config id) override {
    return ask<accuracy>(request("check"), subject, {&id, 1}, options_.candidate_seconds);
  }

  std::vector<sabotage> prove_check(workload const& subject, config id) override {
    return ask<std::vector<sabotage>>(request("prove"), subject, {&id, 1},
                                      options_.candidate_seconds);
  }

  void dump(workload const& subject, config id, std::string const& folder) override {
    ask<json>(request("dump", folder), subject, {&id, 1}, options_.open_seconds);
  }

 private:
  [[nodiscard]] worker_request request(std::string verb, std::string text = "") const {
    return {std::move(verb), std::move(text), {}, options_.objective, {}};
  }

  template <class Answer>
  Answer ask(worker_request asked, workload const& subject, std::span<config const> ids,
             double seconds) {
    open(subject);
    for (config const id : ids) {
      asked.configs.emplace_back(subject.space.levels(id).begin(), subject.space.levels(id).end());
    }
    return decode<Answer>(call(asked, seconds));
  }

  std::vector<measurement> try_compare(workload const& subject, std::span<config const> finalists) {
    if (finalists.empty()) return {};
    try {
      return ask<std::vector<measurement>>(
          request("compare"), subject, finalists,
          options_.candidate_seconds * static_cast<double>(finalists.size()));
    } catch (candidate_failure const& cause) {
      return std::vector(finalists.size(), failure(cause.status, cause.what()));
    }
  }

  json call(worker_request const& asked, double seconds) {
    if (!worker_) worker_.emplace(options_.program);
    worker_->link().send(to_text(encode(asked)));
    auto const line = worker_->link().receive(seconds);
    if (!line && !worker_->link().closed()) {
      dismiss();
      throw candidate_failure(outcome::timed_out, fmt::format("no result within {} s", seconds));
    }
    json const answer = json::parse(line.value_or(""), nullptr, false);
    if (!answer.is_object()) throw candidate_failure(outcome::crashed, "the worker " + dismiss());
    auto reply = decode<worker_reply>(answer);
    if (!reply.failure) return std::move(reply.answer);
    if (reply.spoiled) dismiss();
    throw candidate_failure(reply.failure->status, reply.failure->message);
  }

  std::string dismiss() {
    std::string end = worker_->stop().text();
    worker_.reset();
    opened_.clear();
    return end;
  }

  worker_options options_;
  std::optional<child_process> worker_;
  std::string opened_;
  std::string peer_name_;
};

}  // namespace tourney::detail
