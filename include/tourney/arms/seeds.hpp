#pragma once

#include <cstddef>

#include "tourney/search/retriever.hpp"
#include "tourney/search/run.hpp"

namespace tourney::detail {

/// Measures the author's config, if there is one and the run has not tried it.
inline void measure_default(run& current) {
  auto const preferred = current.space().default_config();
  if (preferred && !current.tried(*preferred) && !current.done()) current.evaluate(*preferred);
}

/// Measures the `depth` best configs of each neighbour, every neighbour's best before any second
/// best, and records the lookup. A config that neighbours share costs one attempt.
inline void measure_seeds(run& current, retrieval const& found, std::size_t depth) {
  auto& notes = current.state().notes;
  notes.tier = found.tier;
  for (auto const& near : found.neighbours) notes.neighbours.push_back(near.id);
  current.state().stage = "retrieved";
  for (std::size_t rank = 0; rank < depth; ++rank) {
    for (auto const& near : found.neighbours) {
      if (rank >= near.hints.size()) continue;
      notes.decision = "RetrievalSeededSearch";
      config const id = near.hints[rank].id;
      if (!current.done() && !current.tried(id)) current.evaluate(id);
    }
  }
}

}  // namespace tourney::detail
