#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "tourney/retrieval/contents.hpp"
#include "tourney/retrieval/gpu_family.hpp"
#include "tourney/retrieval/shapes.hpp"
#include "tourney/support/random.hpp"

namespace tourney::detail {

/// A workload that asks, in the terms of a corpus.
struct corpus_query {
  past_kernel kernel;
  past_workload subject;
};

struct ranking_rules {
  double threshold = 0;
  bool in_study = true;
  bool any_gpu = false;
};

/// What a lookup compares of each workload, side by side in memory and with names as hashes.
struct workload_index {
  struct row {
    std::uint64_t id, types, gpu, gpu_family, shape;
    std::size_t kernel, first_log;
  };

  void add(past_workload const& entry) {
    auto const [family, is_new] = families.try_emplace(entry.gpu);
    if (is_new) family->second = hash_name(gpu_family(entry.gpu));
    std::uint64_t shape = 0;
    for (auto const extent : entry.shape) shape = random_stream(shape ^ extent).bits();
    rows.push_back({hash_name(entry.id), hash_name(entry.types), hash_name(entry.gpu),
                    family->second, shape, entry.kernel, logs.size()});
    for (auto const extent : entry.shape) logs.push_back(log_extent(extent));
  }

  std::vector<row> rows;
  std::vector<std::int64_t> logs;
  std::map<std::string, std::uint64_t> families;  ///< By GPU model.
};

/// How a kernel of the corpus stands to the one that asks.
struct kinship {
  double similarity = 0;
  std::size_t shared_knobs = 0;  ///< Counted only above the threshold.
  bool related = false;
  bool renamed = false;  ///< Its family has another name.
  shape_pairing shapes{};
};

struct ranked_workload {
  bool exact = false;  ///< The same kernel, shape, types and GPU model.
  bool other_gpu_family = false;
  bool renamed = false;
  bool distant = false;  ///< Its similarity is nearer to the threshold than to 1.
  bool other_types = false;
  bool other_gpu = false;
  std::int64_t distance = 0;
  double similarity = 0;
  std::size_t position = 0;  ///< Among the corpus's workloads.

  /// Lower is better. At the last, the workload added later wins.
  [[nodiscard]] auto rank() const {
    return std::tuple(!exact, other_gpu_family, renamed, distant, distance, other_types, other_gpu,
                      -similarity, ~position);
  }
};

/// The workloads that a query may see, best first, and why it may not see the others.
class ranking {
 public:
  ranking(corpus_contents const& contents, workload_index const& index, corpus_query const& query,
          ranking_rules const& rules) {
    kin.reserve(contents.kernels.size());
    for (auto const& kernel : contents.kernels) kin.push_back(relate(query.kernel, kernel, rules));
    workload_index own;
    own.add(query.subject);
    auto const& mine = own.rows[0];
    heap_.reserve(index.rows.size());
    for (std::size_t position = 0; position < index.rows.size(); ++position) {
      auto const& row = index.rows[position];
      kinship const& relative = kin[row.kernel];
      if (!relative.related) continue;
      auto const gap = relative.shapes.compare(own.logs.data(), index.logs.data() + row.first_log);
      // Names, sources, types and GPUs can all be relabelled, so a study sees no relative at the
      // shape under test.
      if (rules.in_study && (gap.alike || row.shape == mine.shape || row.id == mine.id)) {
        withheld.push_back(position);
      } else if (row.gpu_family != mine.gpu_family && !rules.any_gpu) {
        on_other_gpus.push_back(position);
      } else {
        heap_.push_back({.exact = row.shape == mine.shape && is_exact(query, contents, position),
                         .other_gpu_family = row.gpu_family != mine.gpu_family,
                         .renamed = relative.renamed,
                         .distant = 2 * relative.similarity < 1 + rules.threshold,
                         .other_types = row.types != mine.types,
                         .other_gpu = row.gpu != mine.gpu,
                         .distance = gap.distance,
                         .similarity = relative.similarity,
                         .position = position});
      }
    }
    std::make_heap(heap_.begin(), heap_.end(), is_worse{});
  }

  std::optional<ranked_workload> next() {
    if (heap_.empty()) return std::nullopt;
    std::pop_heap(heap_.begin(), heap_.end(), is_worse{});
    ranked_workload const best = heap_.back();
    heap_.pop_back();
    return best;
  }

  std::vector<kinship> kin;  ///< By kernel.
  std::vector<std::size_t> withheld;
  std::vector<std::size_t> on_other_gpus;

 private:
  struct is_worse {
    bool operator()(ranked_workload const& a, ranked_workload const& b) const {
      return a.rank() > b.rank();
    }
  };

  static kinship relate(past_kernel const& mine, past_kernel const& theirs,
                        ranking_rules const& rules) {
    kinship relative{.similarity = mine.embedding.cosine(theirs.embedding)};
    if (relative.similarity < rules.threshold) return relative;
    auto const is_shared = [&](std::string const& knob) {
      return std::find(theirs.knobs.begin(), theirs.knobs.end(), knob) != theirs.knobs.end();
    };
    relative.shared_knobs = mine.knobs == theirs.knobs
                                ? mine.knobs.size()
                                : std::count_if(mine.knobs.begin(), mine.knobs.end(), is_shared);
    // However alike two kernels read, a config says little unless it sets most of the knobs.
    relative.related = 2 * relative.shared_knobs >= mine.knobs.size();
    relative.renamed = mine.family != theirs.family;
    relative.shapes = shape_pairing(mine.dimensions, theirs.dimensions);
    return relative;
  }

  static bool is_exact(corpus_query const& query, corpus_contents const& contents,
                       std::size_t position) {
    past_workload const& entry = contents.workloads[position];
    past_kernel const& kernel = contents.kernels[entry.kernel];
    return entry.gpu == query.subject.gpu && entry.types == query.subject.types &&
           kernel.source_hash == query.kernel.source_hash && kernel.family == query.kernel.family &&
           (!kernel.source_hash.empty() || entry.id == query.subject.id);
  }

  std::vector<ranked_workload> heap_;
};

}  // namespace tourney::detail
