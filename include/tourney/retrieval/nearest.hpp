#pragma once

#include <memory>
#include <string>

#include "tourney/arms/arm.hpp"
#include "tourney/retrieval/corpus.hpp"
#include "tourney/search/retriever.hpp"

namespace tourney {

/// A retriever: the `K` nearest workloads of the corpus, with the 3 best configs of each.
template <int K = 3>
class nearest {
  static_assert(K > 0, "tourney: nearest<K> needs at least one neighbour; see docs/retrieval.md");

 public:
  void set_up(detail::arm_setup& setup) {
    corpus_ = setup.corpus;
    setup.settings.merge(corpus().settings());
    // A new kernel is embedded here, so that no run pays for it and a dead server shows at once.
    setup.preflight.emplace_back([past = corpus_](workload const& subject, int /*repetition*/) {
      static_cast<void>(past->query_for(subject));
    });
  }

  [[nodiscard]] retrieval lookup(workload const& subject) const {
    return corpus().lookup(subject, K);
  }

  [[nodiscard]] std::string describe() const { return "nearest<" + std::to_string(K) + ">"; }

 private:
  [[nodiscard]] detail::corpus const& corpus() const {
    if (corpus_) return *corpus_;
    throw error(
        "a retrieval arm needs a corpus: give one with --corpus DIR. To make one from campaigns or "
        "landscapes, run `tourney corpus build DIR PATH...`");
  }

  std::shared_ptr<detail::corpus const> corpus_;
};

}  // namespace tourney
