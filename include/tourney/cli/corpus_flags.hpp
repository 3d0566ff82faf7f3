#pragma once

#include <CLI/CLI.hpp>
#include <filesystem>
#include <limits>
#include <vector>

#include "tourney/retrieval/corpus_options.hpp"

namespace tourney::detail {

inline void add_corpus_key_flag(CLI::App& app, corpus_options& options) {
  app.add_option("--corpus-key", options.public_key,
                 "Accept only a corpus signed by this public key [the one last seen there]")
      ->type_name("FILE");
}

inline void add_generation_flag(CLI::App& app, corpus_options& options, char const* help) {
  app.add_option("--corpus-generation", options.generation, help)
      ->check(CLI::Range(1, std::numeric_limits<int>::max()).description(""))
      ->type_name("N");
}

inline void add_embedder_flags(CLI::App& app, corpus_options& options) {
  auto* const model = app.add_option("--embedding-model", options.embedding_model,
                                     "Embed kernels with this model [the program's embedder]")
                          ->type_name("NAME");
  auto* const url = app.add_option("--embedding-url", options.embedding_url,
                                   "Its OpenAI-compatible server, as in http://127.0.0.1:8080/v1")
                        ->type_name("URL");
  url->needs(model);
}

/// All that shapes a lookup, but the folder.
inline void add_lookup_flags(CLI::App& app, corpus_options& options) {
  add_generation_flag(app, options, "The generation to use [the newest]");
  add_corpus_key_flag(app, options);
  add_embedder_flags(app, options);
  app.add_option("--min-similarity", options.min_similarity,
                 "The similarity from which kernels count as relatives [the embedder's own]")
      ->check(CLI::Range(0.01, 1.0).description(""))
      ->type_name("0..1");
  app.add_flag("--any-gpu", options.any_gpu, "Also take hints from other GPU families");
}

inline void add_prior_flag(CLI::App& app, std::vector<std::filesystem::path>& paths) {
  app.add_option("--prior", paths,
                 "Results of the same kernel on other GPUs or shapes, or of other versions: "
                 "landscapes, campaigns, stores or a corpus")
      ->type_name("PATH");
}

/// For a command that may retrieve. `options` must outlive the parse.
inline void add_corpus_flags(CLI::App& app, corpus_options& options) {
  app.add_option("--corpus", options.folder, "Past results, made by `tourney corpus build`")
      ->type_name("DIR");
  add_lookup_flags(app, options);
}

}  // namespace tourney::detail
