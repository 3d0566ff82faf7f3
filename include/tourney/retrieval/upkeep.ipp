#pragma once

#include <algorithm>
#include <optional>
#include <utility>

#include "tourney/records/histories.hpp"
#include "tourney/retrieval/builder.hpp"
#include "tourney/retrieval/corpus_folder.hpp"
#include "tourney/retrieval/embedders.hpp"
#include "tourney/retrieval/key_files.hpp"
#include "tourney/retrieval/upkeep.hpp"

namespace tourney::detail {

/// The generation to extend, if there is one.
inline std::optional<generation> base_generation(corpus_options const& options,
                                                 ed25519_key const& signer) {
  if (!corpus_folder::exists(options.folder) && options.generation == 0) return std::nullopt;
  corpus_folder const folder(options.folder, signer);
  if (folder.newest() == 0 && options.generation == 0) return std::nullopt;
  if (folder.key().public_hex() != signer.public_hex()) {
    throw error(
        fmt::format("the corpus in {0} has the key {1}, and yours is {2}; name its private "
                    "key with --key, or take it over with `tourney corpus sign {0}`",
                    options.folder.string(), folder.key().id(), signer.id()));
  }
  return folder.read(options.generation);
}

inline std::string size_in_words(corpus_contents const& contents) {
  return fmt::format("records {}, workloads {}, kernels {}", contents.records(),
                     contents.workloads.size(), contents.kernels.size());
}

TOURNEY_ENTRY void build_corpus(corpus_options const& options, corpus_additions const& additions,
                                std::ostream& out) {
  for (auto const& source : additions.sources) {
    if (!fs::exists(source)) throw error("there is no campaign or landscape at " + source.string());
  }
  ed25519_key const signer = signer_for(options.folder, additions.private_key);
  auto const lock = lock_folder(options.folder);
  auto const base = base_generation(options, signer);
  auto const embeds = embedder_for(options, base ? base->contents.embedder : "");
  if (base) require_embedder(base->contents, *embeds, options.folder);

  corpus_builder builder(
      base ? base->contents : corpus_contents{embeds->name(), probe_with(*embeds)}, *embeds,
      additions.keep);
  for (auto const& source : additions.sources) {
    read_histories(source, [&](history past) {
      if (past.subject.gpu.empty()) past.subject.gpu = additions.gpu;
      builder.add(past);
    });
  }
  corpus_contents const contents = builder.contents();
  if (contents.workloads.empty()) {
    throw error("these sources hold no correct result; let a run of the campaign finish first");
  }

  corpus_folder::start(options.folder, signer);
  corpus_folder folder(options.folder, signer);
  bool const is_new = !base || base->number != folder.newest() || base->contents != contents;
  if (is_new) folder.append(contents, signer);
  out << fmt::format("{} generation {} of {}: {}, signed by the key {}\n",
                     is_new ? "Published" : "Nothing to add to", folder.newest(),
                     options.folder.string(), size_in_words(contents), signer.id());
}

TOURNEY_ENTRY void make_corpus_keys(fs::path const& private_key, std::ostream& out) {
  fs::path const file = private_key.empty() ? own_key_file() : private_key;
  require_outside_corpora(file, {});
  std::string const id = key_pair_at(file).id();
  out << fmt::format("key      {}\nprivate  {}\npublic   {}\n", id, file.string(),
                     public_key_file(file).string());
}

TOURNEY_ENTRY void sign_corpus(corpus_options const& options, fs::path const& private_key,
                               std::ostream& out) {
  corpus_folder::require(options.folder);
  ed25519_key const signer = signer_for(options.folder, private_key);
  auto const lock = lock_folder(options.folder);
  corpus_folder folder(options.folder, options.public_key);
  std::string const former = folder.key().id();
  folder.countersign(signer);
  out << fmt::format("Verified the generations of {} with the key {}, and signed them with {}\n",
                     options.folder.string(), former, signer.id());
}

TOURNEY_ENTRY void verify_corpus(corpus_options const& options, std::ostream& out) {
  corpus_folder const folder(options.folder, options.public_key);
  int const last = options.generation > 0 ? options.generation : std::max(1, folder.newest());
  std::string failures;
  for (long number = std::max(1, options.generation); number <= last; ++number) {
    try {
      generation const sound = folder.read(static_cast<int>(number));
      out << fmt::format("generation {}: signed by the key {}, SHA-256 {}, {}\n", number,
                         folder.key().id(), sound.digest, size_in_words(sound.contents));
    } catch (error const& failure) {
      failures.append("\n  ").append(failure.what());
    }
  }
  if (!failures.empty()) {
    throw error(
        fmt::format("the corpus in {} does not verify:{}", options.folder.string(), failures));
  }
}

}  // namespace tourney::detail
