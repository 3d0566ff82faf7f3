#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tourney/search/clock.hpp"
#include "tourney/search/evaluator.hpp"
#include "tourney/search/notes.hpp"
#include "tourney/search/proposal_queue.hpp"
#include "tourney/search/retriever.hpp"
#include "tourney/support/random.hpp"

namespace tourney {

/// What one run may spend. It ends at whichever limit comes first.
struct budget {
  int attempts = 80;
  int seconds = 1800;
};

/// One line of a run's ledger.
struct attempt {
  std::optional<config> id;  ///< Empty if the proposal was invalid.
  measurement result;
  double at_seconds = 0;  ///< The run's clock when the result came.
  std::string stage;
};

namespace detail {

struct run_plan {
  budget limits{};
  std::uint64_t seed = 0;
  int repetition = 1;
  timekeeping time = timekeeping::replayed;
  compile_plan compiling{};
};

/// Ends an arm that proposes after its run is done. It is no std::exception, so that an arm's own
/// handlers let it pass.
struct budget_spent {};

/// Any other exception from an arm fails its run. This one leaves the run unrecorded, and stops the
/// campaign so that it can be resumed.
struct campaign_stopped : error {
  using error::error;
};

/// The parts of a run that belong to the engine and the built-in arms.
struct run_state {
  run_plan plan;
  run_clock clock{plan.time};
  run_notes notes{};
  std::string stage{};  ///< Labels the attempts that follow.
};

}  // namespace detail

/// One arm tuning one workload once. The run, not the arm, keeps the ledger: every proposal costs
/// one attempt, whether it is measured, fails, is invalid or is a repeat.
///
/// Several proposals may be pending while their variants compile. They are measured one at a time,
/// inside the arm's calls. Those still pending when the seconds run out are dropped, at no cost.
class run {
 public:
  run(tourney::workload const& subject, evaluator& measurer, detail::run_plan const& plan)
      : subject_(subject),
        measurer_(measurer),
        state_{plan},
        random_(plan.seed),
        queue_(subject, plan.compiling),
        closed_(subject.space.empty()) {}

  [[nodiscard]] tourney::workload const& workload() const { return subject_; }
  [[nodiscard]] search_space const& space() const { return subject_.space; }
  [[nodiscard]] random_stream& random() { return random_; }

  /// The ledger in the order of the results, earlier stages of the arm included.
  [[nodiscard]] std::span<attempt const> history() const { return ledger_; }

  /// Whether it has been proposed. It may still be pending.
  [[nodiscard]] bool tried(config id) const { return id < tried_.size() && tried_[id]; }
  [[nodiscard]] bool tried(std::span<level const> levels) const {
    if (!space().listed()) return tried_points_.contains(point(levels.begin(), levels.end()));
    auto const id = space().find(levels);
    return id && tried(*id);
  }

  /// The fastest correct attempt so far.
  [[nodiscard]] std::optional<attempt> best() const {
    return best_ ? std::optional(ledger_[*best_]) : std::nullopt;
  }

  /// The attempts left in the budget. A pending proposal has reserved its own.
  [[nodiscard]] int remaining() const {
    return state_.plan.limits.attempts - static_cast<int>(ledger_.size()) - pending();
  }

  /// Nothing more may be proposed: the attempts or the seconds are spent, or the space is used up.
  [[nodiscard]] bool done() const { return remaining() <= 0 || closed_ || out_of_time(); }

  /// How many proposals wait for their results.
  [[nodiscard]] int pending() const { return static_cast<int>(queue_.waiting().size()); }

  /// The configs among them that will be measured, oldest first.
  [[nodiscard]] std::vector<config> pending_configs() const {
    std::vector<config> ids;
    for (auto const& one : queue_.waiting()) {
      if (!one.asked.refusal) ids.push_back(*one.asked.id);
    }
    return ids;
  }

  /// How many more may be submitted now.
  [[nodiscard]] int room() const {
    return done() ? 0 : std::min(remaining(), state_.plan.compiling.in_flight - pending());
  }

  /// A draw among the configs not tried yet, as uniform as the space's. Empty if there is none. An
  /// unlisted space counts as used up once many draws in a row were all tried.
  std::optional<config> find_untried() {
    while (space().listed() && !closed_) {
      auto const id = static_cast<config>(random_.below(space().size()));
      if (!tried(id)) return id;
    }
    // A single draw searches longest for a rare point, and a batch soonest finds the last of a few.
    constexpr int rounds = 16;
    for (int round = 0; !closed_; closed_ = ++round == 2 * rounds) {
      for (auto const& levels : space().draw(random_, round % 2 == 0 ? 1 : 8 + distinct_)) {
        if (!tried(levels)) return space().find(levels);
      }
    }
    return std::nullopt;
  }

  /// The same, but it ends the search if there is none.
  config draw_untried() {
    if (auto const id = find_untried()) return *id;
    throw detail::budget_spent{};
  }

  /// Reserves an attempt, and starts on the config's variant. There must be `room()`. Once the run
  /// is `done()`, this and all else that proposes ends the search instead.
  void submit(config id) {
    require_budget();
    if (queue_.full()) throw error("the run has no room() to submit; call next() first");
    detail::proposal made{submitted_++, id, state_.stage};
    if (!space().contains(id)) {
      made.id.reset();
      made.refusal = detail::failure(outcome::invalid, "there is no config " + std::to_string(id));
    } else if (tried(id)) {
      made.refusal = detail::failure(outcome::duplicate, "already tried");
    }
    bool const is_new = !made.refusal;
    queue_.add(std::move(made), state_.clock.seconds());
    if (is_new) mark_tried(id);
  }

  /// Measures the pending proposal whose variant is ready first. Empty if none is pending, or if
  /// the seconds run out. A run waits for its first result in any case, so that it has one.
  std::optional<attempt> next() {
    if (pending() == 0) return std::nullopt;
    double const deadline = ledger_.empty() ? HUGE_VAL : state_.plan.limits.seconds;
    auto const settle = [&](auto const& one, double owed) { return resolve(one.asked, owed); };
    if (state_.clock.seconds() < deadline && queue_.take(state_.clock, deadline, settle)) {
      return ledger_.back();
    }
    queue_.clear();
    closed_ = true;
    return std::nullopt;
  }

  /// Takes all pending results. The engine does so when an arm returns.
  void drain() {
    while (next()) {
    }
  }

  /// Submits, and takes results until there is room again, so that the next choice knows all that
  /// it can. A config whose variant is ready is measured at once.
  void propose(config id) {
    make_room();
    submit(id);
    while (queue_.full() || queue_.newest_is_ready(state_.clock.seconds())) {
      if (!next() || last_resolved_ + 1 == submitted_) break;
    }
  }

  /// Spends one attempt, and waits for its result.
  measurement evaluate(config id) {
    make_room();
    submit(id);
    while (next()) {
      if (last_resolved_ + 1 == submitted_) return ledger_.back().result;
    }
    throw detail::budget_spent{};
  }

  /// The same for one level per knob, which need not be a valid config.
  measurement evaluate(std::span<level const> levels) {
    auto const id = space().find(levels);
    return id ? evaluate(*id) : reject("the config breaks a rule of the space");
  }

  /// Spends one attempt on a proposal that names no config.
  measurement reject(std::string reason) {
    require_budget();
    ledger_.push_back({std::nullopt, detail::failure(outcome::invalid, std::move(reason)),
                       state_.clock.seconds(), state_.stage});
    return ledger_.back().result;
  }

  /// Labels the proposals that follow, in the ledger.
  void begin_stage(std::string name) { state_.stage = std::move(name); }

  /// Proposes the author's config, if there is one that the run has not tried.
  void propose_default() {
    auto const usual = space().default_config();
    if (usual && !tried(*usual) && !done()) propose(*usual);
  }

  /// Proposes the `depth` best hints of each neighbour, every neighbour's best before any second
  /// best, and records that the run retrieved. A config that neighbours share costs one attempt.
  /// A hint outside the space fails the run.
  void propose_hints(retrieval const& found, std::size_t depth) {
    detail::require_hints_in(space(), found);
    auto& notes = state_.notes;
    notes.tier = found.tier;
    for (auto const& near : found.neighbours) notes.neighbours.push_back(near.id);
    auto const stage = std::exchange(state_.stage, "retrieved");
    for (std::size_t rank = 0; rank < depth; ++rank) {
      for (auto const& near : found.neighbours) {
        if (rank >= near.hints.size()) continue;
        notes.decision = "RetrievalSeededSearch";
        if (!done() && !tried(near.hints[rank].id)) propose(near.hints[rank].id);
      }
    }
    state_.stage = stage;
  }

  /// These two also wait for all pending results.
  void try_default() {
    propose_default();
    drain();
  }
  void try_hints(retrieval const& found, std::size_t depth) {
    propose_hints(found, depth);
    drain();
  }

  /// For the engine and the built-in arms; not a stable interface.
  [[nodiscard]] detail::run_state& state() { return state_; }

 private:
  [[nodiscard]] double best_us() const {
    return best_ ? ledger_[*best_].result.us : std::numeric_limits<double>::infinity();
  }

  [[nodiscard]] bool out_of_time() const {
    return state_.clock.seconds() >= state_.plan.limits.seconds;
  }

  void require_budget() const {
    if (done()) throw detail::budget_spent{};
  }

  void make_room() {
    while (queue_.full() && !done()) next();
  }

  void mark_tried(config id) {
    if (id >= tried_.size()) tried_.resize(std::size_t{id} + 1);
    tried_[id] = true;
    ++distinct_;
    if (space().listed()) {
      closed_ = distinct_ == space().size();
    } else {
      tried_points_.emplace(space().levels(id).begin(), space().levels(id).end());
    }
  }

  measurement const& resolve(detail::proposal const& asked, double compile_seconds) {
    auto result =
        asked.refusal ? *asked.refusal : measurer_.measure(subject_, *asked.id, best_us());
    state_.clock.leave_out(result.waited_seconds);
    if (state_.plan.compiling.compiler == nullptr) {
      state_.clock.charge(result.cost_seconds);
    } else {  // The wait for its variant is on the clock already.
      double const running = std::max(0.0, result.cost_seconds - result.compile_seconds);
      state_.clock.charge(running);
      result.compile_seconds = compile_seconds;
      result.cost_seconds = running + compile_seconds;
    }
    if (result.ok() && result.us < best_us()) best_ = ledger_.size();
    last_resolved_ = asked.number;
    ledger_.push_back({asked.id, std::move(result), state_.clock.seconds(), asked.stage});
    return ledger_.back().result;
  }

  tourney::workload const& subject_;
  evaluator& measurer_;
  detail::run_state state_;
  random_stream random_;
  detail::proposal_queue queue_;
  std::vector<attempt> ledger_;
  std::vector<bool> tried_;
  std::set<point> tried_points_;  ///< Of an unlisted space, where asking for an id would make one.
  std::size_t distinct_ = 0;
  std::size_t submitted_ = 0;
  std::size_t last_resolved_ = 0;
  bool closed_;  ///< The space is used up, or a wait reached the end of the seconds.
  std::optional<std::size_t> best_;
};

}  // namespace tourney
