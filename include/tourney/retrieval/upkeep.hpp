#pragma once

#include <cstddef>
#include <ostream>
#include <string>
#include <vector>

#include "tourney/retrieval/corpus_options.hpp"
#include "tourney/support/files.hpp"

namespace tourney::detail {

struct corpus_additions {
  std::vector<fs::path> sources;  ///< What `read_histories` reads.
  fs::path private_key{};         ///< Empty means the user's own, which is made on first use.
  std::size_t keep = 32;          ///< The fastest results of each workload.
  std::string gpu{};              ///< For sources that name none.
};

/// Publishes the generation that `options` names, or an empty one, with the additions, as the next.
/// Publishes nothing if any source is unreadable, or if nothing is new.
TOURNEY_ENTRY void build_corpus(corpus_options const& options, corpus_additions const& additions,
                                std::ostream& out);

/// Makes a key pair at `private_key`, or the user's own if that is empty. Replaces nothing.
TOURNEY_ENTRY void make_corpus_keys(fs::path const& private_key, std::ostream& out);

/// Verifies every generation, adds the key's signature to each, and makes it the corpus's key.
TOURNEY_ENTRY void sign_corpus(corpus_options const& options, fs::path const& private_key,
                               std::ostream& out);

/// Verifies every generation, or the one that `options` names. Throws at the end if any failed.
TOURNEY_ENTRY void verify_corpus(corpus_options const& options, std::ostream& out);

}  // namespace tourney::detail

#ifndef TOURNEY_PRECOMPILED
#include "tourney/retrieval/upkeep.ipp"
#endif
