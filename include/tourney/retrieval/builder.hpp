#pragma once

// Slow to compile: include it from .ipp files only.

#include <algorithm>
#include <map>
#include <string>
#include <tuple>
#include <unordered_set>
#include <utility>
#include <vector>

#include "tourney/records/history.hpp"
#include "tourney/retrieval/identity.hpp"
#include "tourney/retrieval/mapping.hpp"

namespace tourney::detail {

/// Adds results to a corpus's contents, keeping the `keep` fastest of each workload. What a source
/// says of a config, a failure included, replaces what was known of it.
class corpus_builder {
 public:
  corpus_builder(corpus_contents base, any_embedder const& embeds, std::size_t keep)
      : contents_(std::move(base)), embedder_(embeds), keep_(keep) {
    for (auto const& kernel : contents_.kernels) kernels_.emplace(kernel.digest, kernels_.size());
    for (auto const& entry : contents_.workloads) entries_.emplace(key_of(entry), entries_.size());
  }

  void add(history const& past) {
    search_space const& space = past.subject.space;
    auto const verdicts = verdicts_of(past.observations);
    std::unordered_set<config> judged;
    for (auto const& verdict : verdicts) judged.insert(verdict.id);

    past_workload& entry = entry_for(past.subject, kernel_text_of(past.subject));
    std::erase_if(entry.results, [&](past_result const& old) {
      auto const same = translate_config(space, contents_.kernels[entry.kernel], old);
      auto const id = space.find(same.levels);
      return id && judged.contains(*id) &&
             std::count(same.kept.begin(), same.kept.end(), false) == 0;
    });
    auto const good = fastest_first(verdicts);
    for (auto const& one : std::span(good).first(std::min(good.size(), keep_))) {
      entry.results.push_back(
          {values_text(config_json(space, one.id)), one.result.us, past.origin});
    }
    keep_fastest(entry);
  }

  [[nodiscard]] corpus_contents contents() const {
    corpus_contents all = contents_;
    std::erase_if(all.workloads, [](auto const& entry) { return entry.results.empty(); });
    return all;
  }

 private:
  using entry_key =
      std::tuple<std::size_t, std::string, std::vector<long long>, std::string, std::string>;

  static entry_key key_of(past_workload const& entry) {
    return {entry.kernel, entry.id, entry.shape, entry.types, entry.gpu};
  }

  static std::string values_text(json const& object) {
    json values = json::array();
    for (auto const& value : object) values.push_back(value);
    return to_text(values);
  }

  past_workload& entry_for(workload const& subject, kernel_text const& text) {
    corpus_query known = identify(subject, text);
    auto const [kernel, is_new_kernel] = kernels_.try_emplace(known.kernel.digest, kernels_.size());
    if (is_new_kernel) {
      known.kernel.embedding = embedding::of(embedder_.embed(text));
      contents_.kernels.push_back(std::move(known.kernel));
    }
    known.subject.kernel = kernel->second;
    auto const [entry, is_new] = entries_.try_emplace(key_of(known.subject), entries_.size());
    if (is_new) contents_.workloads.push_back(std::move(known.subject));
    return contents_.workloads[entry->second];
  }

  void keep_fastest(past_workload& entry) const {
    std::sort(entry.results.begin(), entry.results.end(), [](auto const& a, auto const& b) {
      return std::tie(a.us, a.values) < std::tie(b.us, b.values);
    });
    entry.results.resize(std::min(entry.results.size(), keep_));
  }

  corpus_contents contents_;
  any_embedder const& embedder_;
  std::size_t keep_;
  std::map<std::string, std::size_t> kernels_;  ///< By digest.
  std::map<entry_key, std::size_t> entries_;
};

}  // namespace tourney::detail
