#pragma once

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "tourney/records/landscape_file.hpp"
#include "tourney/retrieval/corpus_folder.hpp"
#include "tourney/retrieval/mapping.hpp"
#include "tourney/retrieval/reports.hpp"

namespace tourney::detail {

using corpus_table = std::vector<std::vector<std::string>>;

inline void print_corpus_table(corpus_table const& rows, std::ostream& out) {
  std::vector<std::size_t> widths(rows[0].size());
  for (auto const& row : rows) {
    for (std::size_t at = 0; at < row.size(); ++at)
      widths[at] = std::max(widths[at], row[at].size());
  }
  for (auto const& row : rows) {
    for (std::size_t at = 0; at + 1 < row.size(); ++at) {
      out << fmt::format("{:{}}", row[at], widths[at] + 2);
    }
    out << row.back() << '\n';
  }
}

inline std::string or_unknown(std::string const& text) { return text.empty() ? "unknown" : text; }

inline std::string source_label(past_kernel const& kernel) {
  return or_unknown(kernel.source_hash.substr(0, 8));
}

TOURNEY_ENTRY void list_corpus(corpus_options const& options, std::ostream& out) {
  corpus_folder const folder(options.folder, options.public_key);
  generation const past = folder.read(options.generation);
  out << fmt::format("Generation {} of {}: {} records, embedder {}, key {}\n\n", past.number,
                     folder.newest(), past.contents.records(), past.contents.embedder,
                     folder.key().id());
  corpus_table rows{{"workload", "types", "GPU", "source", "records", "best us", "from"}};
  for (auto const& entry : past.contents.workloads) {
    rows.push_back({entry.id, or_unknown(entry.types), or_unknown(entry.gpu),
                    source_label(past.contents.kernels[entry.kernel]),
                    std::to_string(entry.results.size()),
                    fmt::format("{:.2f}", entry.results[0].us), entry.results[0].origin});
  }
  print_corpus_table(rows, out);
}

/// What `question` asks about. A workload of the corpus comes without a space.
inline std::pair<corpus_query, search_space> query_subject(indexed_corpus const& past,
                                                           corpus_question const& question) {
  if (fs::is_regular_file(question.subject)) {
    workload subject = read_landscape(question.subject).workload;
    corpus_query query = past.query_for(subject);
    return {std::move(query), std::move(subject.space)};
  }
  corpus_contents const& contents = past.past().contents;
  auto const entry = std::find_if(contents.workloads.rbegin(), contents.workloads.rend(),
                                  [&](auto const& known) { return known.id == question.subject; });
  if (entry == contents.workloads.rend()) {
    throw error(
        fmt::format("{} is neither a landscape file nor a workload that `tourney corpus list` "
                    "shows; for a new shape, name a listed workload and add --shape",
                    question.subject));
  }
  return {{contents.kernels[entry->kernel], *entry}, {}};
}

inline void apply_overrides(corpus_query& query, corpus_question const& question) {
  if (!question.gpu.empty()) query.subject.gpu = question.gpu;
  if (question.extents.empty() || question.extents == query.subject.shape) return;
  if (question.extents.size() != query.kernel.dimensions.size()) {
    throw error(fmt::format("--shape has {} numbers, and the shape of {} is [{}]",
                            question.extents.size(), query.kernel.family,
                            fmt::join(query.kernel.dimensions, ", ")));
  }
  query.subject.shape = question.extents;
  query.subject.id = fmt::format("{} at {}", query.kernel.family, fmt::join(question.extents, "x"));
}

inline void explain_choices(indexed_corpus const& past, corpus_query const& query,
                            ranking const& candidates, std::ostream& out) {
  constexpr std::size_t most_shown = 8;
  corpus_contents const& contents = past.past().contents;
  std::vector<std::size_t> order(contents.kernels.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(), [&](std::size_t a, std::size_t b) {
    return candidates.kin[a].similarity > candidates.kin[b].similarity;
  });
  order.resize(std::min(order.size(), most_shown));
  corpus_table rows{{"kernel", "source", "similarity", "verdict"}};
  for (auto const at : order) {
    kinship const& kin = candidates.kin[at];
    rows.push_back(
        {contents.kernels[at].family, source_label(contents.kernels[at]),
         fmt::format("{:.2f}", kin.similarity),
         kin.similarity < past.rules().threshold
             ? fmt::format("unrelated: below {}", past.rules().threshold)
             : fmt::format("{}: has {} of the {} knobs", kin.related ? "related" : "no use",
                           kin.shared_knobs, query.kernel.knobs.size())});
  }
  print_corpus_table(rows, out << '\n');

  auto const mention = [&](std::vector<std::size_t> const& positions, std::string const& reason) {
    if (!positions.empty()) out << fmt::format("\n{} passed over {}:\n", positions.size(), reason);
    for (std::size_t at = 0; at < std::min(positions.size(), most_shown); ++at) {
      past_workload const& entry = contents.workloads[positions[at]];
      out << fmt::format("  {} on {}\n", entry.id, or_unknown(entry.gpu));
    }
  };
  mention(candidates.withheld, "since no id or shape tells them from the workload under test");
  mention(candidates.on_other_gpus, fmt::format("since their GPU family is not {} (see --any-gpu)",
                                                gpu_family(query.subject.gpu)));
}

TOURNEY_ENTRY void explain_lookup(indexed_corpus const& past, corpus_question const& question,
                                  std::ostream& out) {
  auto asked = query_subject(past, question);
  corpus_query& query = asked.first;
  search_space const& space = asked.second;
  apply_overrides(query, question);

  std::vector<std::string> as_recorded;  // Without a space, a hint's id is a position here.
  auto const hints_of = [&](past_kernel const& kernel, past_workload const& entry) {
    if (!space.empty()) return hints_for(space, kernel, entry, indexed_corpus::hints_each);
    std::vector<hint> hints;
    history const known = history_of(kernel, entry);
    for (auto const& one : known.observations) {
      if (hints.size() == indexed_corpus::hints_each) break;
      hints.push_back({static_cast<config>(as_recorded.size()), one.result.us});
      as_recorded.push_back(known.subject.space.describe(one.id));
    }
    return hints;
  };
  ranking candidates = past.rank(query);
  retrieval const found = past.choose(candidates, question.neighbours, hints_of);

  constexpr std::array tiers{"an exact hit", "similar workloads", "a miss"};
  out << fmt::format("{} on {}: tier {}, {}\n", query.subject.id, or_unknown(query.subject.gpu),
                     found.tier, tiers.at(found.tier));
  for (auto const& near : found.neighbours) {
    out << fmt::format("\n{} on {}: similarity {:.2f}, shape distance {:.2f}\n", near.id,
                       or_unknown(near.gpu), near.similarity, near.shape_distance);
    for (auto const& best : near.hints) {
      out << fmt::format("{:10.2f} us  {}{}\n", best.us,
                         space.empty() ? as_recorded[best.id] : space.describe(best.id),
                         best.mapped ? " (mapped)" : "");
    }
  }
  explain_choices(past, query, candidates, out);
}

/// Of the first retrieved config, the best retrieved one and the default: its time ÷ the optimum.
/// Empty if there is no such config, or if it failed.
using retrieval_regrets = std::array<std::optional<double>, 3>;

inline retrieval_regrets regrets_of(retrieval const& found, landscape const& recorded) {
  auto const regret = [&](std::optional<config> id) -> std::optional<double> {
    if (!id || !recorded.results[*id].ok()) return std::nullopt;
    return recorded.results[*id].us / recorded.results[recorded.optimum().value()].us;
  };
  retrieval_regrets regrets{std::nullopt, std::nullopt,
                            regret(recorded.workload.space.default_config())};
  if (!found.neighbours.empty()) regrets[0] = regret(found.neighbours[0].hints[0].id);
  for (auto const& near : found.neighbours) {
    for (auto const& each : near.hints) {
      auto const ratio = regret(each.id);
      if (ratio && (!regrets[1] || *ratio < *regrets[1])) regrets[1] = ratio;
    }
  }
  return regrets;
}

TOURNEY_ENTRY void assess_corpus(indexed_corpus const& past,
                                 std::vector<fs::path> const& landscapes, std::ostream& out) {
  corpus_table rows{{"workload", "tier", "nearest", "first", "best", "default"}};
  std::array<double, 3> log_sums{};
  std::size_t complete = 0;
  std::size_t misses = 0;
  for (auto const& path : landscapes) {
    for (auto const& file : landscape_files(path)) {
      landscape const recorded = read_landscape(file);
      retrieval const found = past.lookup(recorded.workload, 3);
      auto const regrets = regrets_of(found, recorded);
      misses += found.neighbours.empty() ? 1 : 0;
      rows.push_back({recorded.workload.id, std::to_string(found.tier),
                      found.neighbours.empty() ? "-" : found.neighbours[0].id});
      for (auto const& ratio : regrets) {
        rows.back().push_back(ratio ? fmt::format("{:.3f}", *ratio) : "-");
      }
      if (std::count(regrets.begin(), regrets.end(), std::nullopt) > 0) continue;
      ++complete;
      for (std::size_t at = 0; at < regrets.size(); ++at) log_sums[at] += std::log(*regrets[at]);
    }
  }
  std::size_t const total = rows.size() - 1;
  if (complete > 0) {
    rows.push_back({fmt::format("geometric mean of {}", complete), "", ""});
    for (double const sum : log_sums) {
      rows.back().push_back(fmt::format("{:.3f}", std::exp(sum / static_cast<double>(complete))));
    }
  }
  print_corpus_table(rows, out);
  out << fmt::format(
      "\nTimes as multiples of the optimum, with generation {} and the embedder {}.\n"
      "{} of {} workloads missed. A dash is a config that is missing or fails; the "
      "mean leaves out its row.\n",
      past.past().number, past.past().contents.embedder, misses, total);
}

}  // namespace tourney::detail
