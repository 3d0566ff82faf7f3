#pragma once

#include <cstddef>
#include <string>

#include "tourney/arms/lfbo.hpp"
#include "tourney/arms/seeds.hpp"
#include "tourney/retrieval/nearest.hpp"

namespace tourney {

/// `lfbo` whose first configs are the 3 best of each workload that the retriever finds.
template <class Retriever = nearest<3>, class Surrogate = random_forest>
struct rag_seeded_lfbo {
  static_assert(retriever<Retriever>,
                "tourney: a retrieval arm needs a retriever, such as nearest<3>; see "
                "docs/retrieval.md");

  static constexpr arm_traits traits{.name = "rag_seeded_lfbo"};

  void set_up(detail::arm_setup& setup) {
    detail::set_up(retriever_, setup);
    rest_.set_up(setup);
    setup.settings["retriever"] = retriever_.describe();
    setup.settings["seeds per neighbour"] = std::to_string(seeds_each);
  }

  void search(run& current) {
    detail::measure_seeds(current, retriever_.lookup(current.workload()), seeds_each);
    rest_.search(current);
  }

 private:
  static constexpr std::size_t seeds_each = 3;

  Retriever retriever_{};
  lfbo<Surrogate> rest_{};
};

}  // namespace tourney
