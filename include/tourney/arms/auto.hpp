#pragma once

#include <memory>
#include <optional>
#include <type_traits>

#include "tourney/arms/arm.hpp"
#include "tourney/arms/auto_options.hpp"
#include "tourney/support/entry.hpp"

namespace tourney {

namespace detail {

TOURNEY_ENTRY void describe_auto(arm_setup& setup, auto_options const& options);

/// `found` is empty if nothing was looked up.
TOURNEY_ENTRY void search_automatically(run& current, std::optional<retrieval> found,
                                        auto_options const& options);

TOURNEY_ENTRY void search_from_prior(run& current, prior const& given, std::size_t most,
                                     auto_options const& options);

}  // namespace detail

/// In place of a retriever: the prior, and the nearest workloads of the corpus, if the command
/// names them.
struct any_corpus {};

/// Bayesian optimisation with a Gaussian process made for kernels' knobs. It needs no LLM, and
/// starts from what its retriever finds. See docs/search.md.
template <class Retriever = any_corpus, auto_options Options = auto_options{}>
class auto_with {
  static constexpr bool takes_any = std::is_same_v<Retriever, any_corpus>;
  static_assert(retriever<Retriever> || takes_any || std::is_same_v<Retriever, no_retrieval>,
                "tourney: auto_with takes a retriever, any_corpus or no_retrieval; see "
                "docs/search.md");
  static_assert(Options.sound(),
                "tourney: auto_options needs candidates, a shortlist, two results remembered, and "
                "a quantile from 0 to 1; see docs/search.md");

 public:
  static constexpr arm_traits traits{.name = "auto"};

  void set_up(arm_setup& setup) {
    if (takes_any && setup.has_corpus()) past_ = setup.use_corpus();
    if (takes_any) prior_ = setup.state().given_prior;
    neighbours_ = setup.state().neighbours;
    if (neighbours_ > 0) options_.neighbours = neighbours_;
    setup.include(retriever_);
    detail::describe_auto(setup, options_);
  }

  void search(run& current) const {
    if (prior_) return detail::search_from_prior(current, *prior_, neighbours_, options_);
    std::optional<retrieval> found;
    if constexpr (retriever<Retriever>) found = retriever_.lookup(current.workload());
    if (past_) found = past_->lookup(current.workload(), options_.neighbours, options_.hints_each);
    detail::search_automatically(current, std::move(found), options_);
  }

 private:
  auto_options options_ = Options;
  std::size_t neighbours_ = 0;  ///< As the command line asks, if it does.
  Retriever retriever_{};
  std::shared_ptr<corpus const> past_;
  std::shared_ptr<detail::prior const> prior_;
};

/// The default for tuning.
struct auto_search : auto_with<> {};

namespace detail {
template <>
inline constexpr bool is_shipped<any_corpus> = true;
template <class Retriever, auto_options Options>
inline constexpr bool is_shipped<auto_with<Retriever, Options>> = is_shipped<Retriever>;
template <>
inline constexpr bool is_shipped<auto_search> = true;
}  // namespace detail

}  // namespace tourney

#ifndef TOURNEY_PRECOMPILED
#include "tourney/arms/auto.ipp"
#endif
