#pragma once

#include <algorithm>
#include <optional>
#include <utility>

#include "tourney/records/landscape_file.hpp"
#include "tourney/records/campaign_folder.hpp"
#include "tourney/records/manifest.hpp"
#include "tourney/retrieval/builder.hpp"
#include "tourney/retrieval/corpus_folder.hpp"
#include "tourney/retrieval/embedders.hpp"
#include "tourney/retrieval/key_files.hpp"
#include "tourney/retrieval/upkeep.hpp"

namespace tourney::detail {

TOURNEY_ENTRY std::vector<fs::path> corpus_landscapes_at(fs::path const& path) {
  if (!fs::is_directory(path)) return {path};
  std::vector<fs::path> files;
  for (auto const& item : fs::directory_iterator(path)) {
    std::string const name = item.path().filename();
    if (!name.starts_with('.') && (name.ends_with(".json") || name.ends_with(".json.gz"))) {
      files.push_back(item.path());
    }
  }
  if (files.empty()) {
    throw error(path.string() + " holds no landscape: no file in it ends in .json or .json.gz");
  }
  std::sort(files.begin(), files.end());
  return files;
}

/// An origin has only the last part of a path, since a corpus travels.
inline void add_corpus_source(corpus_builder& builder, fs::path const& source,
                              std::string const& gpu) {
  auto const label = [&](workload& subject) {
    if (subject.gpu.empty()) subject.gpu = gpu;
  };
  if (fs::exists(source / manifest::file_name)) {
    study_results campaign = load_campaign(source);
    std::for_each(campaign.workloads.begin(), campaign.workloads.end(), label);
    builder.add(campaign, fmt::format("{} campaign {}", campaign.mode,
                                      fs::canonical(source).filename().string()));
    return;
  }
  for (auto const& file : corpus_landscapes_at(source)) {
    landscape recorded = read_landscape(file);
    label(recorded.workload);
    builder.add(recorded, "landscape " + file.filename().string());
  }
}

/// The generation to extend, if there is one.
inline std::optional<generation> base_generation(corpus_options const& options,
                                                 ed25519_key const& signer) {
  if (!corpus_folder::exists(options.folder) && options.generation == 0) return std::nullopt;
  corpus_folder const folder(options.folder, {});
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
  auto const embeds = make_embedder(options.embedding_model, options.embedding_url);
  ed25519_key const signer = signer_for(options.folder, additions.private_key);
  auto const lock = lock_folder(options.folder);
  auto const base = base_generation(options, signer);
  if (base) require_embedder(base->contents, *embeds, options.folder);

  corpus_builder builder(
      base ? base->contents : corpus_contents{embeds->name(), probe_with(*embeds)}, *embeds,
      additions.keep);
  for (auto const& source : additions.sources) add_corpus_source(builder, source, additions.gpu);
  corpus_contents const contents = std::move(builder).finish();
  if (contents.workloads.empty()) {
    throw error("these sources hold no correct result; let a run of the campaign finish first");
  }

  corpus_folder::start(options.folder, signer);
  corpus_folder folder(options.folder, {});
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
