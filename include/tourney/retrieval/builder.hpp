#pragma once

// Slow to compile: include it from .ipp files only.

#include <algorithm>
#include <map>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "tourney/records/landscape.hpp"
#include "tourney/records/run_record.hpp"
#include "tourney/retrieval/identity.hpp"
#include "tourney/retrieval/mapping.hpp"

namespace tourney::detail {

/// What the runs of one campaign saw of one config.
struct config_evidence {
  std::vector<double> searched;
  std::vector<double> fresh;  ///< As a winner. These were not picked for being low.
  bool failed = false;

  [[nodiscard]] double median() const {
    auto times = fresh.empty() ? searched : fresh;
    std::sort(times.begin(), times.end());
    return (times[times.size() / 2] + times[(times.size() - 1) / 2]) / 2;
  }
};

/// By config, as a JSON object.
using workload_evidence = std::map<std::string, config_evidence>;

inline void gather_evidence(run_record const& record, workload_evidence& configs) {
  for (auto const& line : record.attempts) {
    if (line.status == outcome::measured) {
      configs[line.config].searched.push_back(line.us);
    } else if (line.status != outcome::invalid && line.status != outcome::duplicate &&
               line.status != outcome::not_timed) {
      configs[line.config].failed = true;
    }
  }
  if (record.selected_config.empty()) return;
  if (!record.correct) {
    configs[record.selected_config].failed = true;
  } else if (record.selected_us) {
    configs[record.selected_config].fresh.push_back(*record.selected_us);
  }
}

/// Adds results to a corpus's contents, keeping the `keep` fastest of each workload. What a source
/// says of a config, a failure included, replaces what was known of it.
class corpus_builder {
 public:
  corpus_builder(corpus_contents base, embedder const& embeds, std::size_t keep)
      : contents_(std::move(base)), embedder_(embeds), keep_(keep) {
    for (auto const& kernel : contents_.kernels) kernels_.emplace(kernel.digest, kernels_.size());
    for (auto const& entry : contents_.workloads) entries_.emplace(key_of(entry), entries_.size());
  }

  void add(landscape const& recorded, std::string const& origin) {
    search_space const& space = recorded.workload.space;
    past_workload& entry = entry_for(recorded.workload, kernel_text_of(recorded.workload));
    std::erase_if(entry.results, [&](past_result const& old) {
      auto const same = translate_config(space, contents_.kernels[entry.kernel], old);
      return std::count(same.kept.begin(), same.kept.end(), false) == 0 && space.find(same.levels);
    });
    std::vector<std::pair<double, config>> good;
    for (config id = 0; id < space.size(); ++id) {
      if (recorded.results[id].ok()) good.emplace_back(recorded.results[id].us, id);
    }
    std::sort(good.begin(), good.end());
    good.resize(std::min(good.size(), keep_));
    for (auto const& [us, id] : good) {
      entry.results.push_back({values_text(config_json(space, id)), us, origin});
    }
    keep_fastest(entry);
  }

  void add(study_results const& campaign, std::string const& origin) {
    std::map<std::string, workload_evidence> evidence;
    for (auto const& record : campaign.runs) gather_evidence(record, evidence[record.workload]);
    for (auto const& subject : campaign.workloads) {
      if (auto const& configs = evidence[subject.id]; !configs.empty()) {
        decoding(origin, [&] { add(subject, configs, origin); });
      }
    }
  }

  [[nodiscard]] corpus_contents finish() && {
    std::erase_if(contents_.workloads, [](auto const& entry) { return entry.results.empty(); });
    return std::move(contents_);
  }

 private:
  using entry_key =
      std::tuple<std::size_t, std::string, std::vector<long long>, std::string, std::string>;

  static entry_key key_of(past_workload const& entry) {
    return {entry.kernel, entry.id, entry.extents, entry.types, entry.gpu};
  }

  static std::string values_text(json const& object) {
    json values = json::array();
    for (auto const& value : object) values.push_back(value);
    return to_text(values);
  }

  /// A manifest has no spaces, so the knobs' names come from a config.
  void add(workload const& subject, workload_evidence const& configs, std::string const& origin) {
    kernel_text text = kernel_text_of(subject);
    json const first = json::parse(configs.begin()->first);
    text.knobs.clear();
    for (auto const& item : first.items()) text.knobs.push_back(item.key());
    past_workload& entry = entry_for(subject, text);

    std::map<std::string, config_evidence const*> by_values;
    for (auto const& [config_text, seen] : configs) {
      json const object = json::parse(config_text);
      json values = json::array();
      for (auto const& knob : text.knobs) values.push_back(object.at(knob));
      by_values.emplace(to_text(values), &seen);
    }
    std::erase_if(entry.results, [&](auto const& old) { return by_values.contains(old.values); });
    for (auto const& [values, seen] : by_values) {
      if (!seen->failed) entry.results.push_back({values, seen->median(), origin});
    }
    keep_fastest(entry);
  }

  past_workload& entry_for(workload const& subject, kernel_text const& text) {
    corpus_query known = identify(subject, text);
    auto const [kernel, is_new_kernel] = kernels_.try_emplace(known.kernel.digest, kernels_.size());
    if (is_new_kernel) {
      known.kernel.vector = embedding::of(embedder_.embed(text));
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
  embedder const& embedder_;
  std::size_t keep_;
  std::map<std::string, std::size_t> kernels_;  ///< By digest.
  std::map<entry_key, std::size_t> entries_;
};

}  // namespace tourney::detail
