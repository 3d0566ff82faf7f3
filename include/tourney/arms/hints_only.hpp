#pragma once

#include "tourney/arms/llm.hpp"
#include "tourney/arms/ranked_trials.hpp"

namespace tourney {

/// A control for `contextual_rag_llm`, with no model: the same opening, then the configs that its
/// prompt would show, then random ones up to the same number of attempts.
template <class Retriever = nearest<3>, llm_options Options = llm_options{}>
struct hints_only {
  static_assert(retriever<Retriever>,
                "tourney: a retrieval arm needs a retriever, such as nearest<3>; see "
                "docs/retrieval.md");

  static constexpr arm_traits traits{
      .name = "hints_only",
      .attempts = 1 + Options.random_configs + Options.rounds * Options.proposals};

  void set_up(arm_setup& setup) {
    setup.include(retriever_);
    setup.describe("random_configs", Options.random_configs);
    setup.describe("hints", hints);
  }

  void search(run& current) const {
    int const left_after = current.remaining() - traits.attempts;
    auto const found = retriever_.lookup(current.workload());
    detail::measure_opening(current, 1 + Options.random_configs);
    current.propose_hints(found, 0);  // Only notes what was found.
    current.begin_stage("retrieved");
    auto const has_room = [&] { return current.remaining() > left_after && !current.done(); };
    for (std::size_t rank = 0; rank < hints; ++rank) {
      for (auto const& near : found.neighbours) {
        if (rank >= near.hints.size() || !has_room()) continue;
        current.state().notes.decision = "RetrievalSeededSearch";
        if (!current.tried(near.hints[rank].id)) current.propose(near.hints[rank].id);
      }
    }
    current.begin_stage("random");
    while (has_room()) detail::propose_at_random(current);
  }

 private:
  static constexpr std::size_t hints = std::size_t{Options.rounds} * Options.proposals;

  Retriever retriever_{};
};

namespace detail {
template <class Retriever, llm_options Options>
inline constexpr bool is_shipped<hints_only<Retriever, Options>> = is_shipped<Retriever>;
}  // namespace detail

}  // namespace tourney
