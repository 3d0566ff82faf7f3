#pragma once

// Slow to compile: include it from .ipp files only.

#include <memory>
#include <optional>

#include "tourney/retrieval/builder.hpp"
#include "tourney/retrieval/corpus.hpp"
#include "tourney/retrieval/token_embedder.hpp"

namespace tourney::detail {

/// A retriever over results of the user's own, such as a store of tunings. They stay in memory, and
/// nothing is withheld or signed.
class own_results {
 public:
  static constexpr std::size_t neighbours = 3;
  static constexpr std::size_t hints_each = 2;

  void add(history const& past) { builder_.add(past); }

  [[nodiscard]] retrieval lookup(workload const& subject) const {
    return indexed_corpus({0, "", builder_.contents()}, embedder_, {.in_study = false})
        .lookup(subject, neighbours, hints_each);
  }

 private:
  /// A few more than the hints, since some may not be valid on the shape that asks.
  static constexpr std::size_t kept = 5;

  std::shared_ptr<any_embedder const> embedder_ = std::make_shared<token_embedder>();
  corpus_builder builder_{{embedder_->name(), probe_with(*embedder_)}, *embedder_, kept};
};

}  // namespace tourney::detail
