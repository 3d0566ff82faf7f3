#pragma once

#include <cstddef>
#include <optional>
#include <ostream>
#include <string>
#include <vector>

#include "tourney/retrieval/corpus.hpp"
#include "tourney/support/files.hpp"

namespace tourney::detail {

/// A generation's workloads, each with its best result. Needs no embedder.
TOURNEY_ENTRY void list_corpus(corpus_options const& options, std::ostream& out);

struct corpus_question {
  std::string subject;               ///< A landscape file, or the id of a workload in the corpus.
  std::vector<long long> extents{};  ///< In place of the subject's own, unless empty.
  std::string gpu{};                 ///< Likewise.
  std::size_t neighbours = 3;
};

/// A lookup's tier and neighbours, and why each kernel and workload was taken or passed over.
TOURNEY_ENTRY void explain_lookup(indexed_corpus const& past, corpus_question const& question,
                                  std::ostream& out);

/// For each landscape, the time of the first retrieved config, of the best retrieved one and of the
/// default, as multiples of its optimum.
TOURNEY_ENTRY void assess_corpus(indexed_corpus const& past,
                                 std::vector<fs::path> const& landscapes, std::ostream& out);

}  // namespace tourney::detail

#ifndef TOURNEY_PRECOMPILED
#include "tourney/retrieval/reports.ipp"
#endif
