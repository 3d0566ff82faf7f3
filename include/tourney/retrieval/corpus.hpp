#pragma once

// Slow to compile: include it from .ipp files only.

#include <cstddef>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "tourney/retrieval/contents.hpp"
#include "tourney/retrieval/corpus_options.hpp"
#include "tourney/retrieval/embedder.hpp"
#include "tourney/retrieval/ranking.hpp"
#include "tourney/search/retriever.hpp"
#include "tourney/support/entry.hpp"

namespace tourney::detail {

/// One verified generation of past results, ready for lookups. Threads may share it.
class indexed_corpus final : public corpus {
 public:
  static constexpr std::size_t hints_each = 3;

  /// Refuses an embedder other than the one that made `past`.
  TOURNEY_ENTRY indexed_corpus(generation past, std::shared_ptr<any_embedder const> embeds,
                               corpus_options const& options);

  /// The `count` nearest workloads, with `depth` hints each. At tier 0 the first is `subject`.
  [[nodiscard]] TOURNEY_ENTRY retrieval lookup(workload const& subject, std::size_t count,
                                               std::size_t depth = hints_each) const override;

  /// The best past config of this very kernel, shape, types and GPU model. A study gets none.
  [[nodiscard]] std::optional<hint> exact_hit(workload const& subject) const {
    retrieval const found = lookup(subject, 1);
    return found.tier == 0 ? std::optional(found.neighbours[0].hints[0]) : std::nullopt;
  }

  /// All that decides what a lookup gives, as controls of a manifest.
  [[nodiscard]] TOURNEY_ENTRY std::map<std::string, std::string> settings() const override;

  [[nodiscard]] generation const& past() const { return past_; }
  [[nodiscard]] ranking_rules const& rules() const { return rules_; }

  /// The steps of a lookup. A kernel that the corpus lacks is embedded on its first query.
  [[nodiscard]] TOURNEY_ENTRY corpus_query query_for(workload const& subject) const;
  [[nodiscard]] ranking rank(corpus_query const& query) const {
    return {past_.contents, index_, query, rules_};
  }
  using hint_maker = std::function<std::vector<hint>(past_kernel const&, past_workload const&)>;
  [[nodiscard]] TOURNEY_ENTRY retrieval choose(ranking& candidates, std::size_t count,
                                               hint_maker const& hints_of) const;

 private:
  generation past_;
  std::shared_ptr<any_embedder const> embedder_;
  ranking_rules rules_;
  workload_index index_;
  mutable std::mutex embedding_;
  mutable std::map<std::string, embedding> embedded_;  ///< By kernel digest.
};

/// Opens and verifies the generation that `options` names. Null if they name no folder.
TOURNEY_ENTRY std::shared_ptr<indexed_corpus const> open_corpus(corpus_options const& options);

}  // namespace tourney::detail

#ifndef TOURNEY_PRECOMPILED
#include "tourney/retrieval/corpus.ipp"
#endif
