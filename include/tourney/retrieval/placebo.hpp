#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "tourney/retrieval/nearest.hpp"
#include "tourney/support/random.hpp"

namespace tourney {

namespace detail {

inline retrieval with_random_configs(retrieval found, workload const& subject) {
  constexpr int most_draws = 20;
  random_stream random(hash_name("placebo " + subject.id));
  // Neighbours that agree on a config still agree, so the arm spends as many attempts on them.
  std::vector<config> real;
  std::vector<config> drawn;
  for (auto& near : found.neighbours) {
    for (auto& one : near.hints) {
      auto const at = std::find(real.begin(), real.end(), one.id) - real.begin();
      if (at == std::ssize(real)) {
        config id = 0;
        int draws = 0;
        do {
          id = *subject.space.find(subject.space.draw(random, 1).front());
        } while (++draws < most_draws && std::count(drawn.begin(), drawn.end(), id) > 0);
        real.push_back(one.id);
        drawn.push_back(id);
      }
      one.id = drawn[at];
    }
  }
  return found;
}

}  // namespace detail

/// A control for a retriever: the same neighbours, with the same times, but random configs. What an
/// arm gains over it comes from what was retrieved, and not from being shown examples.
template <retriever Real = nearest<>>
class placebo {
 public:
  void set_up(arm_setup& setup) { setup.include(real_); }

  [[nodiscard]] retrieval lookup(workload const& subject) const {
    return detail::with_random_configs(real_.lookup(subject), subject);
  }

  [[nodiscard]] std::string describe() const {
    return "placebo of " + std::string(real_.describe());
  }

 private:
  Real real_;
};

}  // namespace tourney
