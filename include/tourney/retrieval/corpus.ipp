#pragma once

#include <algorithm>
#include <utility>

#include "tourney/retrieval/corpus.hpp"
#include "tourney/retrieval/corpus_folder.hpp"
#include "tourney/retrieval/embedders.hpp"
#include "tourney/retrieval/identity.hpp"
#include "tourney/retrieval/mapping.hpp"

namespace tourney::detail {

TOURNEY_ENTRY indexed_corpus::indexed_corpus(generation past,
                                             std::shared_ptr<any_embedder const> embeds,
                                             corpus_options const& options)
    : past_(std::move(past)),
      embedder_(std::move(embeds)),
      rules_{options.min_similarity > 0 ? options.min_similarity : embedder_->threshold(),
             options.in_study, options.any_gpu} {
  require_embedder(past_.contents, *embedder_, options.folder);
  for (auto const& entry : past_.contents.workloads) index_.add(entry);
  for (auto const& kernel : past_.contents.kernels) embedded_[kernel.digest] = kernel.embedding;
}

TOURNEY_ENTRY corpus_query indexed_corpus::query_for(workload const& subject) const {
  kernel_text const text = kernel_text_of(subject);
  corpus_query query = identify(subject, text);
  std::lock_guard const alone(embedding_);
  auto known = embedded_.find(query.kernel.digest);
  if (known == embedded_.end()) {
    known = embedded_.emplace(query.kernel.digest, embedding::of(embedder_->embed(text))).first;
  }
  query.kernel.embedding = known->second;
  return query;
}

TOURNEY_ENTRY retrieval indexed_corpus::lookup(workload const& subject, std::size_t count,
                                               std::size_t depth) const {
  ranking candidates = rank(query_for(subject));
  return choose(candidates, count, [&](past_kernel const& kernel, past_workload const& entry) {
    return hints_for(subject.space, kernel, entry, depth);
  });
}

TOURNEY_ENTRY retrieval indexed_corpus::choose(ranking& candidates, std::size_t count,
                                               hint_maker const& hints_of) const {
  retrieval found;
  // A relative may yield nothing, at the price of a search of the space, so only so many are tried.
  for (std::size_t barren = 0; found.neighbours.size() < count && barren < 16;) {
    auto const candidate = candidates.next();
    if (!candidate) break;
    past_workload const& entry = past_.contents.workloads[candidate->position];
    // One shape under several sources or GPUs would crowd out the others.
    auto const is_same = [&](neighbour const& other) { return other.id == entry.id; };
    if (std::any_of(found.neighbours.begin(), found.neighbours.end(), is_same)) continue;
    auto hints = hints_of(past_.contents.kernels[entry.kernel], entry);
    if (hints.empty()) {
      ++barren;
      continue;
    }
    if (found.neighbours.empty()) {
      bool const best_stands = !hints[0].mapped && hints[0].us == entry.results[0].us;
      found.tier = candidate->exact && best_stands ? 0 : 1;
    }
    found.neighbours.push_back({entry.id, entry.gpu, candidate->similarity,
                                static_cast<double>(candidate->distance) / log_unit,
                                std::move(hints)});
  }
  return found;
}

TOURNEY_ENTRY std::map<std::string, std::string> indexed_corpus::settings() const {
  return {{"corpus generation", std::to_string(past_.number)},
          {"corpus digest", past_.digest},
          {"corpus embedder", past_.contents.embedder},
          {"corpus similarity", fmt::format("{}", rules_.threshold)},
          {"corpus gpus", rules_.any_gpu ? "any" : "same family"}};
}

TOURNEY_ENTRY std::shared_ptr<indexed_corpus const> open_corpus(corpus_options const& options) {
  if (options.folder.empty()) return nullptr;
  generation past = corpus_folder(options.folder, options.public_key).read(options.generation);
  auto embeds = embedder_for(options, past.contents.embedder);
  return std::make_shared<indexed_corpus>(std::move(past), std::move(embeds), options);
}

}  // namespace tourney::detail
