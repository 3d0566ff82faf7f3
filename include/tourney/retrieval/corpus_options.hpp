#pragma once

#include <filesystem>
#include <memory>
#include <string>

#include "tourney/retrieval/embedder.hpp"

namespace tourney::detail {

struct corpus_options {
  std::filesystem::path folder{};
  int generation = 0;                  ///< 0 means the newest.
  std::filesystem::path public_key{};  ///< Empty means the key that the folder last had.
  std::string embedding_model{};       ///< Empty means the program's embedder.
  std::string embedding_url{};
  double min_similarity = 0;  ///< 0 means the embedder's own threshold.
  bool any_gpu = false;       ///< Other GPU families may give hints, after this one.
  bool in_study = true;       ///< Tier 0 is off, and the workload that asks is withheld.
  std::shared_ptr<any_embedder const> own_embedder{};  ///< Null if the program has none.
};

}  // namespace tourney::detail
