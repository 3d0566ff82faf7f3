#pragma once

#include <memory>
#include <string>
#include <type_traits>

#include "tourney/arms/arm.hpp"
#include "tourney/arms/llm/model_desk.hpp"
#include "tourney/search/retriever.hpp"

namespace tourney {

struct llm_options {
  int rounds = 1;           ///< Later ones show the results so far, and stop after 2 without gain.
  int proposals = 15;       ///< Configs asked for in each round.
  int random_configs = 10;  ///< Measured, with the default, while the first request is in flight.
};

namespace detail {

/// All of an LLM arm that does not depend on its policy types.
struct llm_search {
  llm_options options{};
  std::shared_ptr<model_desk> desk{};
  std::string provider{};

  TOURNEY_ENTRY void expect(workload const& subject, retrieval const& found, int repetition) const;
  TOURNEY_ENTRY void search(run& current, retrieval const& found) const;
};

}  // namespace detail

/// Asks a language model for configs. With a retriever, its prompt also shows results on similar
/// workloads, and differs in nothing else. See docs/llm.md.
template <class Provider, class Retriever = no_retrieval, llm_options Options = llm_options{}>
struct llm {
 private:
  static constexpr bool retrieves = !std::is_same_v<Retriever, no_retrieval>;

  static_assert(provider<Provider>,
                "tourney: a provider needs `std::string describe() const` and `model_reply "
                "ask(model_request const&) const`, or use tourney::claude; see docs/llm.md");
  static_assert(!retrieves || retriever<Retriever>,
                "tourney: a retriever needs `retrieval lookup(workload const&) const` and "
                "`std::string describe() const`; see docs/llm.md");
  static_assert(Options.rounds >= 1 && Options.rounds <= 4,
                "tourney: an LLM arm takes 1 to 4 rounds; change llm_options::rounds");
  static_assert(Options.proposals >= 1 && Options.random_configs >= 0,
                "tourney: an LLM arm needs at least one proposal, and no fewer than zero random "
                "configs; change its llm_options");

 public:
  static constexpr arm_traits traits{
      .name = retrieves ? "contextual_rag_llm" : "llm",
      .attempts = 1 + Options.random_configs + Options.rounds * Options.proposals};

  void set_up(arm_setup& setup) {
    engine_.desk = setup.state().models;
    if (!engine_.desk) throw error("an LLM arm cannot run here: this command reaches no model");
    if constexpr (detail::built_in_provider<Provider>) {
      engine_.provider = engine_.desk->enrol(Provider::hosted);
    } else {
      engine_.provider = engine_.desk->enrol(detail::erase_provider(Provider{}));
    }
    setup.describe("provider", engine_.provider);
    setup.describe("rounds", Options.rounds);
    setup.describe("proposals", Options.proposals);
    setup.describe("random_configs", Options.random_configs);
    setup.include(retriever_);
    setup.before_runs([self = *this](workload const& subject, int repetition) {
      try {
        self.engine_.expect(subject, self.look_up(subject), repetition);
      } catch (
          detail::bad_hint const&) {  // That run asks nothing: it fails alone, with this cause.
      }
    });
  }

  void search(run& current) const {
    auto const found = look_up(current.workload());
    if constexpr (retrieves) current.state().notes.tier = found.tier;
    engine_.search(current, found);
  }

 private:
  [[nodiscard]] retrieval look_up([[maybe_unused]] workload const& subject) const {
    if constexpr (retrieves) {
      auto found = retriever_.lookup(subject);
      detail::require_hints_in(subject.space, found);
      return found;
    } else {
      return {};
    }
  }

  detail::llm_search engine_{Options};
  Retriever retriever_{};
};

template <class Provider, class Retriever = no_retrieval, llm_options Options = llm_options{}>
struct contextual_rag_llm : llm<Provider, Retriever, Options> {
  static_assert(!std::is_same_v<Retriever, no_retrieval>,
                "tourney: a retrieval arm needs a retriever; write contextual_rag_llm<claude, "
                "nearest<3>>, or use llm<claude>");
};

namespace detail {
template <class Provider, class Retriever, llm_options Options>
inline constexpr bool is_shipped<llm<Provider, Retriever, Options>> =
    (built_in_provider<Provider> && is_shipped<Retriever>);
template <class Provider, class Retriever, llm_options Options>
inline constexpr bool is_shipped<contextual_rag_llm<Provider, Retriever, Options>> =
    is_shipped<llm<Provider, Retriever, Options>>;
}  // namespace detail

}  // namespace tourney

#ifndef TOURNEY_PRECOMPILED
#include "tourney/arms/llm.ipp"
#endif
