#pragma once

// Slow to compile: include it from .ipp files only.

#include <memory>

#include "tourney/http/environment.hpp"
#include "tourney/retrieval/corpus.hpp"
#include "tourney/retrieval/remote_embedder.hpp"
#include "tourney/retrieval/token_embedder.hpp"

namespace tourney::detail {

/// The server is named by the user alone: a corpus cannot send sources and keys anywhere.
inline std::shared_ptr<embedder const> make_embedder(corpus_options const& options,
                                                     environment const& variables = {}) {
  if (options.embedding_model.empty()) return std::make_shared<token_embedder>();
  if (options.embedding_url.empty()) {
    throw error(
        "--embedding-model needs its server, as in --embedding-url http://127.0.0.1:8080/v1");
  }
  return std::make_shared<remote_embedder>(options.embedding_model, options.embedding_url,
                                           variables);
}

}  // namespace tourney::detail
