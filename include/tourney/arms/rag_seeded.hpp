#pragma once

#include <cstddef>
#include <string>

#include "tourney/arms/lfbo.hpp"
#include "tourney/retrieval/nearest.hpp"

namespace tourney {

/// `lfbo` whose first configs are the 3 best of each workload that the retriever finds.
template <class Retriever = nearest<3>, class Surrogate = random_forest,
          lfbo_options Options = lfbo_options{}>
struct rag_seeded_lfbo {
  static_assert(retriever<Retriever>,
                "tourney: a retrieval arm needs a retriever, such as nearest<3>; see "
                "docs/retrieval.md");

  static constexpr arm_traits traits{.name = "rag_seeded_lfbo"};

  void set_up(arm_setup& setup) {
    setup.include(retriever_);
    setup.include(rest_);
    setup.describe("seeds per neighbour", seeds_each);
  }

  void search(run& current) {
    current.propose_hints(retriever_.lookup(current.workload()), seeds_each);
    rest_.search(current);
  }

 private:
  static constexpr std::size_t seeds_each = 3;

  Retriever retriever_{};
  lfbo<Surrogate, Options> rest_{};
};

namespace detail {
template <class Retriever, lfbo_options Options>
inline constexpr bool is_shipped<rag_seeded_lfbo<Retriever, random_forest, Options>> =
    is_shipped<Retriever>;
}  // namespace detail

}  // namespace tourney
