#pragma once

#include <fmt/ranges.h>

#include <algorithm>
#include <iterator>
#include <tuple>

#include "tourney/records/histories.hpp"
#include "tourney/retrieval/corpus_folder.hpp"
#include "tourney/retrieval/prior.hpp"
#include "tourney/retrieval/prior_mapping.hpp"
#include "tourney/support/digest.hpp"

namespace tourney::detail {

inline std::string name_of_source(std::string const& id, std::string const& gpu) {
  return gpu.empty() ? id : fmt::format("{} on {}", id, gpu);
}

inline transfer_source source_for(workload const& subject, prior::entry const& known) {
  workload const& theirs = known.past.subject;
  transfer_source source{theirs.id, theirs.gpu};
  knob_pairing(subject.space, theirs.space).translate(known.past.observations, source);
  source.only_fastest = known.only_fastest;
  std::stable_sort(source.results.begin(), source.results.end(),
                   [](auto const& a, auto const& b) { return a.us < b.us; });
  return source;
}

/// As in a corpus, only the three fastest are worth a search for the nearest valid config.
inline std::vector<hint> hints_from(search_space const& space, transfer_source const& source,
                                    std::size_t depth) {
  constexpr std::size_t most_searches = 3;
  std::vector<hint> hints;
  for (std::size_t place = 0; place < source.results.size() && hints.size() < depth; ++place) {
    auto const& [levels, us, mapped] = source.results[place];
    bool const valid = space.admits(levels);
    if (us == HUGE_VAL || (!valid && place >= most_searches)) continue;
    config const id = space.nearest(levels);
    if (std::any_of(hints.begin(), hints.end(), [&](hint one) { return one.id == id; })) continue;
    hints.push_back({id, us, mapped || !valid || !source.lacked_knobs.empty()});
  }
  return hints;
}

TOURNEY_ENTRY prior::prior(std::vector<entry> entries, bool in_study,
                           std::shared_ptr<corpus const> also)
    : entries_(std::move(entries)), in_study_(in_study), also_(std::move(also)) {
  for (auto& one : entries_) one.past.observations = verdicts_of(std::move(one.past.observations));
  // So that the order of the paths changes nothing.
  auto const key = [](entry const& one) {
    return std::tie(one.past.subject.id, one.past.subject.gpu, one.past.origin);
  };
  std::stable_sort(entries_.begin(), entries_.end(),
                   [&](auto const& a, auto const& b) { return key(a) < key(b); });
}

TOURNEY_ENTRY void prior::withhold_copies(workload const& subject, evaluator& replayed) {
  constexpr double rounding = 1e-6;  // Allows for another unit, and for a float.
  for (std::size_t at = 0; at < entries_.size(); ++at) {
    workload const& theirs = entries_[at].past.subject;
    if (!gap_between(subject, theirs).alike || !knob_pairing(subject.space, theirs.space).related())
      continue;
    int lead = 0;  // Of the times that are equal over those that are not.
    for (auto const& one : source_for(subject, entries_[at]).results) {
      auto const id = subject.space.find(one.levels);
      if (!id || one.mapped || one.us == HUGE_VAL) continue;
      lead += std::abs(replayed.measure(subject, *id, HUGE_VAL).us - one.us) <= rounding * one.us
                  ? 1
                  : -1;
    }
    if (lead > 0) copies_.insert({{subject.id, subject.gpu}, at});
  }
}

TOURNEY_ENTRY std::vector<transfer_source> prior::choose_sources(workload const& subject) const {
  constexpr double least_of_best = 0.2;
  workload_key const key{subject.id, subject.gpu};
  std::vector<std::pair<double, std::size_t>> ranked;
  std::vector<std::string> withheld;
  for (std::size_t at = 0; at < entries_.size() && !subject.space.empty(); ++at) {
    workload const& theirs = entries_[at].past.subject;
    if (!knob_pairing(subject.space, theirs.space).related()) continue;
    if (copies_.contains({key, at}) || may_be_the_same(subject, theirs, in_study_)) {
      withheld.push_back(entries_[at].past.origin);
    } else {
      ranked.emplace_back(-affinity_of(subject, theirs), at);
    }
  }
  std::sort(ranked.begin(), ranked.end());
  std::vector<transfer_source> sources;
  for (auto next = ranked.begin(); next != ranked.end() && sources.size() < most_sources; ++next) {
    auto source = source_for(subject, entries_[next->second]);
    auto const& results = source.results;
    if (results.empty() || results[0].us == HUGE_VAL) continue;
    auto const fits = [&](past_point const& one) {
      return !one.mapped && subject.space.admits(one.levels);
    };
    double const fitting =
        double(std::count_if(results.begin(), results.end(), fits)) / double(results.size());
    source.affinity = -next->first * (1 + 2 * fitting) / 3;
    sources.push_back(std::move(source));
  }
  std::stable_sort(sources.begin(), sources.end(),
                   [](auto const& a, auto const& b) { return a.affinity > b.affinity; });
  while (!sources.empty() && sources.back().affinity < least_of_best * sources[0].affinity)
    sources.pop_back();
  if (announced_.insert(key).second) {
    std::vector<std::string> names;
    names.reserve(sources.size());
    for (auto const& source : sources) names.push_back(name_of_source(source.id, source.gpu));
    if (names.empty()) names.emplace_back("nothing, since no other source has half of its knobs");
    // As JSON, so that a name holds no control characters.
    fmt::print(stderr, "The prior of {}: {}\n", subject.id,
               to_text(fmt::format("{}", fmt::join(names, ", "))));
    if (!withheld.empty())
      fmt::print(stderr, "  Withheld, as it may be this workload on this GPU: {}\n",
                 to_text(withheld));
  }
  return sources;
}

TOURNEY_ENTRY std::shared_ptr<prior::offer const> prior::offer_for(workload const& subject,
                                                                   std::size_t most) const {
  constexpr std::size_t most_kept = 64;
  constexpr std::size_t corpus_neighbours = 3;
  constexpr std::size_t corpus_hints = 32;
  std::scoped_lock const alone(mutex_);
  std::pair const key{workload_key{subject.id, subject.gpu}, most};
  if (auto const kept = offers_.find(key); kept != offers_.end()) return kept->second;
  auto sources = choose_sources(subject);
  if (most > 0 && sources.size() > most)
    sources.erase(sources.begin() + std::ptrdiff_t(most), sources.end());
  auto all = sources;
  if (also_) {
    auto const found =
        also_->lookup(subject, most > 0 ? most - sources.size() : corpus_neighbours, corpus_hints);
    for (auto& source : sources_of(subject.space, found.neighbours))
      all.push_back(std::move(source));
  }
  if (offers_.size() == most_kept) offers_.clear();
  return offers_[key] =
             std::make_shared<offer const>(offer{std::move(sources), {subject.space, all}});
}

TOURNEY_ENTRY retrieval prior::lookup(workload const& subject, std::size_t count,
                                      std::size_t depth) const {
  retrieval found = also_ ? also_->lookup(subject, count, depth) : retrieval{};
  auto const offered = offer_for(subject);
  std::vector<neighbour> near;
  for (auto const& source : offered->sources) {
    auto hints = hints_from(subject.space, source, depth);
    if (!hints.empty())
      near.push_back({source.id, source.gpu, source.affinity, 0, std::move(hints)});
  }
  auto& all = found.neighbours;
  all.insert(all.begin() + (found.tier == 0 ? 1 : 0), near.begin(), near.end());
  all.resize(std::min(all.size(), count));
  if (!all.empty()) found.tier = std::min(found.tier, 1);
  return found;
}

TOURNEY_ENTRY std::map<std::string, std::string> prior::settings() const {
  std::set<std::string> origins;
  std::string digests;
  for (auto const& [past, only_fastest] : entries_) {
    origins.insert(past.origin);
    auto const& space = past.subject.space;
    std::string text = to_text(encode(past.subject)) + to_text(knobs_json(space));
    for (auto const& [id, result, fresh] : past.observations) {
      fmt::format_to(std::back_inserter(text), "{} {} {}\n", fmt::join(space.levels(id), " "),
                     name_of(result.status), result.us);
    }
    digests += sha256(text);
  }
  auto all = also_ ? also_->settings() : std::map<std::string, std::string>();
  all["prior"] = fmt::format("{}", fmt::join(origins, ", "));
  all["prior digest"] = sha256(digests);
  return all;
}

TOURNEY_ENTRY std::shared_ptr<prior> open_prior(std::vector<fs::path> const& paths, bool in_study,
                                                std::shared_ptr<corpus const> also) {
  if (paths.empty()) return nullptr;
  std::vector<prior::entry> entries;
  for (auto const& path : paths) {
    if (!fs::exists(path)) throw error("--prior names " + path.string() + ", which does not exist");
    if (!corpus_folder::exists(path)) {
      read_histories(path, [&](history past) { entries.push_back({std::move(past)}); });
      continue;
    }
    auto const contents = corpus_folder(path, fs::path()).read(0).contents;
    for (auto const& known : contents.workloads) {
      entries.push_back({history_of(contents.kernels[known.kernel], known), true});
      entries.back().past.origin = "corpus " + fs::canonical(path).filename().string();
    }
  }
  return std::make_shared<prior>(std::move(entries), in_study, std::move(also));
}

}  // namespace tourney::detail
