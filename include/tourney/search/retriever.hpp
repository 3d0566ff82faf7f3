#pragma once

#include <concepts>
#include <map>
#include <string>
#include <vector>

#include "tourney/search/workload.hpp"

namespace tourney {

/// A past result, as a config of the workload that asked.
struct hint {
  config id = 0;
  double us = 0;        ///< On the neighbour's shape and GPU.
  bool mapped = false;  ///< The original is not valid here, and this is the nearest that is.
};

/// A workload like the one that asked, with its best results, fastest first.
struct neighbour {
  std::string id;
  std::string gpu;
  double similarity = 0;
  double shape_distance = 0;
  std::vector<hint> hints;
};

struct retrieval {
  int tier = 2;                       ///< 0: the same workload. 1: similar ones. 2: a miss.
  std::vector<neighbour> neighbours;  ///< Nearest first.
};

namespace detail {

struct bad_hint : error {
  using error::error;
};

/// A retriever may be a user's, so whatever reads its hints calls this first.
inline void require_hints_in(search_space const& space, retrieval const& found) {
  for (auto const& near : found.neighbours) {
    for (auto const& one : near.hints) {
      if (space.contains(one.id)) continue;
      throw bad_hint(
          "the retriever's hint from " + near.id + " is config " + std::to_string(one.id) +
          ", but the space has " +
          (space.listed() ? "only " + std::to_string(space.size()) : "met no such config") +
          "; a hint is a config of the workload that asks");
    }
  }
}

}  // namespace detail

/// Past results, as `--corpus` names them. In a study it withholds the workload that asks. Threads
/// may share it.
class corpus {
 public:
  virtual ~corpus() = default;

  /// The `count` nearest workloads, with up to `depth` hints each.
  [[nodiscard]] virtual retrieval lookup(workload const& subject, std::size_t count,
                                         std::size_t depth) const = 0;

  /// All that decides what a lookup gives, by name.
  [[nodiscard]] virtual std::map<std::string, std::string> settings() const = 0;
};

/// Finds past results for an arm. Threads call `lookup` at once, and it must give the same answer
/// each time. `describe` names its settings for the manifest. See docs/policies/retriever.md.
template <class Retriever>
concept retriever = std::semiregular<Retriever> &&
    requires(Retriever const finder, workload const& subject) {
  { finder.lookup(subject) } -> std::same_as<retrieval>;
  { finder.describe() } -> std::convertible_to<std::string>;
};

/// In place of a retriever, for an arm that uses none.
struct no_retrieval {};

}  // namespace tourney
