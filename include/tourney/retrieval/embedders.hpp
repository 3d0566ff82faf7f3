#pragma once

// Slow to compile: include it from .ipp files only.

#include <memory>
#include <string>

#include "tourney/support/environment.hpp"
#include "tourney/retrieval/remote_embedder.hpp"
#include "tourney/retrieval/token_embedder.hpp"

namespace tourney::detail {

/// An empty `model` means the built-in embedder.
/// The server is named by the user alone: a corpus cannot send sources and keys anywhere.
inline std::shared_ptr<embedder const> make_embedder(std::string const& model,
                                                     std::string const& url,
                                                     environment const& variables = {}) {
  if (model.empty()) return std::make_shared<token_embedder>();
  if (url.empty()) {
    throw error(
        "--embedding-model needs its server, as in --embedding-url http://127.0.0.1:8080/v1");
  }
  return std::make_shared<remote_embedder>(model, url, variables);
}

}  // namespace tourney::detail
