#pragma once

#include <memory>
#include <string>

#include "tourney/search/arm_setup.hpp"

namespace tourney {

/// A retriever: the `K` nearest workloads of the corpus, with the `Depth` best configs of each.
template <int K = 3, int Depth = 3>
class nearest {
  static_assert(K > 0 && Depth > 0,
                "tourney: nearest<K> needs at least one neighbour; see docs/retrieval.md");

 public:
  void set_up(arm_setup& setup) { past_ = setup.use_corpus(); }

  [[nodiscard]] retrieval lookup(workload const& subject) const {
    if (!past_) throw error("nearest has no corpus; pass it to setup.include in your set_up");
    return past_->lookup(subject, K, Depth);
  }

  [[nodiscard]] std::string describe() const {
    return "nearest<" + std::to_string(K) + (Depth == 3 ? "" : ", " + std::to_string(Depth)) + ">";
  }

 private:
  std::shared_ptr<corpus const> past_;
};

}  // namespace tourney
