#pragma once

// Slow to compile: include it from .ipp files only.

#include <string>
#include <vector>

#include "tourney/retrieval/contents.hpp"
#include "tourney/retrieval/embedder.hpp"
#include "tourney/retrieval/ranking.hpp"
#include "tourney/search/workload.hpp"
#include "tourney/support/digest.hpp"
#include "tourney/support/json.hpp"

namespace tourney::detail {

inline kernel_text kernel_text_of(workload const& subject) {
  kernel_text text{subject.family, subject.summary, subject.source, {}};
  for (auto const& knob : subject.space.knobs()) text.knobs.push_back(knob.name);
  return text;
}

/// A workload as a corpus knows it, but for its kernel's embedding.
inline corpus_query identify(workload const& subject, kernel_text const& text) {
  corpus_query known{
      {text.family, "", text.source.empty() ? "" : sha256(text.source), text.knobs, {}, {}},
      {subject.id, 0, {}, subject.types, subject.gpu, {}}};
  for (auto const& [name, extent] : subject.shape) {
    known.kernel.dimensions.push_back(name);
    known.subject.shape.push_back(extent);
  }
  known.kernel.digest = sha256(to_text(json::array(
      {text.family, text.summary, known.kernel.source_hash, text.knobs, known.kernel.dimensions})));
  return known;
}

inline embedding probe_with(any_embedder const& embeds) {
  return embedding::of(
      embeds.embed({"scale",
                    "Multiplies a vector by a number",
                    "__global__ void scale(float* x, float a) { x[threadIdx.x] *= a; }",
                    {"threads"}}));
}

/// Vectors of different embedders cannot be compared.
inline void require_embedder(corpus_contents const& contents, any_embedder const& embeds,
                             std::string const& folder) {
  if (contents.embedder != embeds.name()) {
    throw error(
        fmt::format("the corpus in {} was made with the embedder \"{}\", not \"{}\"; give the "
                    "--embedding-model that it was made with, if any, or build a new corpus",
                    folder, contents.embedder, embeds.name()));
  }
  constexpr double same_model = 0.99;  // Leaves room for another machine's rounding.
  if (contents.probe.cosine(probe_with(embeds)) < same_model) {
    throw error(
        fmt::format("the embedder \"{}\" gives other vectors than when the corpus in {} was "
                    "made; serve the same model as then, or build a new corpus",
                    embeds.name(), folder));
  }
}

}  // namespace tourney::detail
