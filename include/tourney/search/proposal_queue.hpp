#pragma once

#include <algorithm>
#include <cstddef>
#include <list>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "tourney/search/clock.hpp"
#include "tourney/search/measurement.hpp"
#include "tourney/search/variant_queue.hpp"

namespace tourney::detail {

/// How proposals get their variants.
struct compile_plan {
  variant_queue* compiler = nullptr;  ///< Null if every variant is ready.
  int in_flight = 1;
  /// A variant is ready no sooner than its compile time after it was first asked for, even if it
  /// is cached. That keeps a study fair, and is all that a replay needs to simulate compilers.
  bool charges_cached = true;
};

struct proposal {
  std::size_t number = 0;
  std::optional<config> id;
  std::string stage{};
  std::optional<measurement> refusal{};  ///< The result of one that needs no measuring.
};

/// Proposals that wait for their variants. Each holds its ticket for as long as it lives.
class proposal_queue {
  struct variant_account {
    double asked_at = 0;
    bool paid = false;
  };

 public:
  struct entry {
    explicit entry(proposal made) : asked(std::move(made)) {}
    entry(entry const&) = delete;
    entry& operator=(entry const&) = delete;
    ~entry() {
      if (compiler != nullptr) compiler->withdraw(ticket);
    }

    proposal asked;
    variant_queue* compiler = nullptr;
    variant_queue::ticket ticket = 0;
    variant_account* account = nullptr;
    std::optional<compile_report> report;
    double ready_at = 0;  ///< Final once there is a report.
  };

  proposal_queue(workload const& subject, compile_plan const& plan)
      : subject_(subject), plan_(plan) {}

  [[nodiscard]] std::list<entry> const& waiting() const { return waiting_; }
  [[nodiscard]] bool full() const { return std::ssize(waiting_) >= plan_.in_flight; }
  void clear() { waiting_.clear(); }

  void add(proposal made, double now) {
    std::list<entry> added;
    entry& one = added.emplace_back(std::move(made));
    one.ready_at = now;
    if (plan_.compiler == nullptr || one.asked.refusal) {
      one.report.emplace();
    } else {
      one.ticket = plan_.compiler->request(subject_, *one.asked.id);
      one.compiler = plan_.compiler;
      auto const variant = subject_.space.variant_of(*one.asked.id);
      one.account = &accounts_.try_emplace(variant, variant_account{now}).first->second;
    }
    waiting_.splice(waiting_.end(), added);
  }

  [[nodiscard]] bool newest_is_ready(double now) {
    return !waiting_.empty() && has_report(waiting_.back()) && waiting_.back().ready_at <= now;
  }

  /// Waits for the one that is ready first, and gives `use(entry, compile seconds that it owes)`.
  /// Empty if none is ready before the `deadline` on the clock.
  template <class Use>
  std::optional<measurement> take(run_clock& clock, double deadline, Use const& use) {
    auto const first = wait_for_first(clock, deadline);
    if (first == waiting_.end()) return std::nullopt;
    std::list<entry> taken;
    taken.splice(taken.end(), waiting_, first);
    bool const owes = first->account != nullptr && !std::exchange(first->account->paid, true) &&
                      (plan_.charges_cached || !first->report->cached);
    return use(*first, owes ? first->report->seconds : 0);
  }

 private:
  bool has_report(entry& one) const {
    if (!one.report && (one.report = one.compiler->poll(one.ticket)) && plan_.charges_cached) {
      one.ready_at = std::max(one.ready_at, one.account->asked_at + one.report->wait_seconds);
    }
    return one.report.has_value();
  }

  /// The clock skips ahead only while nothing is really compiling, since that would not skip too.
  std::list<entry>::iterator wait_for_first(run_clock& clock, double deadline) {
    constexpr double longest_wait = 60;
    while (!waiting_.empty()) {
      std::vector<variant_queue::ticket> compiling;
      auto first = waiting_.end();
      double due = deadline;
      for (auto one = waiting_.begin(); one != waiting_.end(); ++one) {
        if (!has_report(*one)) {
          compiling.push_back(one->ticket);
        } else if (one->ready_at < due) {
          due = (first = one)->ready_at;
        }
      }
      if (compiling.empty()) clock.advance_to(due);
      double const left = due - clock.seconds();
      if (compiling.empty() || left <= 0) return first;
      plan_.compiler->wait(compiling, std::min(left, longest_wait));
    }
    return waiting_.end();
  }

  workload const& subject_;
  compile_plan plan_;
  std::map<point, variant_account> accounts_;
  std::list<entry> waiting_;
};

}  // namespace tourney::detail
