#pragma once

// Slow to compile: include it from .ipp files only.

#include <chrono>
#include <condition_variable>
#include <memory>
#include <mutex>
#include <thread>

#include "tourney/measure/station.hpp"
#include "tourney/search/run.hpp"
#include "tourney/support/progress.hpp"

namespace tourney::detail {

/// Measures as a station that compiles on demand does, and shows the search's progress meanwhile.
class watched_search final : public evaluator {
 public:
  watched_search(station where, search_space const& space, budget limits)
      : where_(std::move(where)),
        meter_("measured",
               std::min<std::size_t>(limits.attempts, space.listed() ? space.size() : SIZE_MAX),
               limits.seconds),
        ticker_([this](std::stop_token const& stop) { tick(stop); }) {}

  /// The set-up waits for the first measurement, so that the compilers are at work meanwhile.
  void open(workload const& /*subject*/) override {}

  measurement measure(workload const& subject, config id, double best_us) override {
    where_.measurer->open(subject);
    auto result = where_.measurer->measure(subject, id, best_us);
    meter_.advance(where_.compiler->status());
    return result;
  }

  std::vector<measurement> compare(workload const& subject,
                                   std::span<config const> finalists) override {
    return where_.measurer->compare(subject, finalists);
  }

 private:
  void tick(std::stop_token const& stop) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any never;
    while (!never.wait_for(lock, stop, std::chrono::milliseconds(200),
                           [&] { return stop.stop_requested(); })) {
      meter_.show(where_.compiler->status());
    }
  }

  station where_;
  progress meter_;
  std::jthread ticker_;
};

}  // namespace tourney::detail
