#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tourney/search/clock.hpp"
#include "tourney/search/evaluator.hpp"
#include "tourney/search/notes.hpp"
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
class run {
 public:
  run(tourney::workload const& subject, evaluator& measurer, detail::run_plan const& plan)
      : subject_(subject),
        measurer_(measurer),
        state_{plan},
        random_(plan.seed),
        tried_(subject.space.size()) {}

  [[nodiscard]] tourney::workload const& workload() const { return subject_; }
  [[nodiscard]] search_space const& space() const { return subject_.space; }
  [[nodiscard]] random_stream& random() { return random_; }

  /// The ledger, earlier stages of the arm included.
  [[nodiscard]] std::span<attempt const> history() const { return ledger_; }
  [[nodiscard]] bool tried(config id) const { return id < tried_.size() && tried_[id]; }

  /// The fastest correct attempt so far.
  [[nodiscard]] std::optional<attempt> best() const {
    return best_ ? std::optional(ledger_[*best_]) : std::nullopt;
  }

  /// The attempts left in the budget.
  [[nodiscard]] int remaining() const {
    return state_.plan.limits.attempts - static_cast<int>(ledger_.size());
  }

  /// The attempts or the seconds are spent, or every config has been tried.
  [[nodiscard]] bool done() const {
    return remaining() <= 0 || distinct_ == space().size() ||
           state_.clock.seconds() >= state_.plan.limits.seconds;
  }

  /// A uniform draw among the configs not tried yet.
  config draw_untried() {
    if (distinct_ == space().size()) throw detail::budget_spent{};
    while (true) {
      auto const id = static_cast<config>(random_.below(space().size()));
      if (!tried(id)) return id;
    }
  }

  /// Spends one attempt. Once the run is `done()`, this ends the search instead.
  measurement evaluate(config id) {
    if (id >= space().size()) return reject("there is no config " + std::to_string(id));
    require_budget();
    if (tried(id)) return charge(id, detail::failure(outcome::duplicate, "already tried"));
    auto result = measurer_.measure(subject_, id, best_us());
    tried_[id] = true;
    ++distinct_;
    state_.clock.charge(result.cost_seconds);
    if (result.ok() && result.us < best_us()) best_ = ledger_.size();
    return charge(id, std::move(result));
  }

  /// The same for one level per knob, which need not be a valid config.
  measurement evaluate(std::span<level const> levels) {
    auto const id = space().find(levels);
    return id ? evaluate(*id) : reject("the config breaks a rule of the space");
  }

  /// Spends one attempt on a proposal that names no config.
  measurement reject(std::string reason) {
    require_budget();
    return charge(std::nullopt, detail::failure(outcome::invalid, std::move(reason)));
  }

  /// Labels the attempts that follow, in the ledger.
  void begin_stage(std::string name) { state_.stage = std::move(name); }

  /// Evaluates the author's config, if there is one that the run has not tried.
  void try_default() {
    auto const usual = space().default_config();
    if (usual && !tried(*usual) && !done()) evaluate(*usual);
  }

  /// Evaluates the `depth` best hints of each neighbour, every neighbour's best before any second
  /// best, and records that the run retrieved. A config that neighbours share costs one attempt.
  /// A hint outside the space fails the run.
  void try_hints(retrieval const& found, std::size_t depth) {
    detail::require_hints_in(space(), found);
    auto& notes = state_.notes;
    notes.tier = found.tier;
    for (auto const& near : found.neighbours) notes.neighbours.push_back(near.id);
    auto const stage = std::exchange(state_.stage, "retrieved");
    for (std::size_t rank = 0; rank < depth; ++rank) {
      for (auto const& near : found.neighbours) {
        if (rank >= near.hints.size()) continue;
        notes.decision = "RetrievalSeededSearch";
        if (!done() && !tried(near.hints[rank].id)) evaluate(near.hints[rank].id);
      }
    }
    state_.stage = stage;
  }

  /// For the engine and the built-in arms; not a stable interface.
  [[nodiscard]] detail::run_state& state() { return state_; }

 private:
  [[nodiscard]] double best_us() const {
    return best_ ? ledger_[*best_].result.us : std::numeric_limits<double>::infinity();
  }

  void require_budget() const {
    if (done()) throw detail::budget_spent{};
  }

  measurement charge(std::optional<config> id, measurement result) {
    ledger_.push_back({id, std::move(result), state_.clock.seconds(), state_.stage});
    return ledger_.back().result;
  }

  tourney::workload const& subject_;
  evaluator& measurer_;
  detail::run_state state_;
  random_stream random_;
  std::vector<attempt> ledger_;
  std::vector<bool> tried_;
  std::size_t distinct_ = 0;
  std::optional<std::size_t> best_;
};

}  // namespace tourney
