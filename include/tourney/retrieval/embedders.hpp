#pragma once

// Slow to compile: include it from .ipp files only.

#include <memory>
#include <string>

#include "tourney/retrieval/corpus_options.hpp"
#include "tourney/retrieval/remote_embedder.hpp"
#include "tourney/retrieval/token_embedder.hpp"
#include "tourney/support/environment.hpp"

namespace tourney::detail {

/// An empty `model` means the built-in embedder.
/// The server is named by the user alone: a corpus cannot send sources and keys anywhere.
inline std::shared_ptr<any_embedder const> make_embedder(std::string const& model,
                                                         std::string const& url,
                                                         environment const& variables = {}) {
  if (model.empty()) return std::make_shared<token_embedder>();
  if (url.empty()) {
    throw error(
        "--embedding-model needs its server, as in --embedding-url http://127.0.0.1:8080/v1");
  }
  return std::make_shared<remote_embedder>(model, url, variables);
}

/// The model that the options name, or else the program's own embedder. A corpus that was
/// `made_with` the built-in one keeps it.
inline std::shared_ptr<any_embedder const> embedder_for(corpus_options const& options,
                                                        std::string const& made_with) {
  auto named = make_embedder(options.embedding_model, options.embedding_url);
  bool const settled = !options.embedding_model.empty() || made_with == named->name();
  return settled || !options.own_embedder ? named : options.own_embedder;
}

}  // namespace tourney::detail
