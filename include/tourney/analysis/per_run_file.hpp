#pragma once

#include <fmt/format.h>

#include <map>
#include <string>
#include <tuple>
#include <vector>

#include "tourney/analysis/grid.hpp"
#include "tourney/support/csv.hpp"
#include "tourney/support/text.hpp"

namespace tourney::detail::analysis {

/// Fills rows from a table: the counterpart of `csv_writer`.
class row_reader {
 public:
  explicit row_reader(csv_table const& table) : table_(table) {
    run_row const blank;
    auto find = [this](std::string_view name, auto const& /*value*/) {
      columns_.push_back(table_.column(name));
    };
    per_run_columns(find, blank);
  }

  [[nodiscard]] run_row read(std::size_t at) const {
    run_row row;
    auto fill = [&, next = columns_.begin()](std::string_view /*name*/, auto& value) mutable {
      if (auto const column = *next++) read_cell(at, *column, value);
    };
    per_run_columns(fill, row);
    require(at, "workload", !row.workload.empty());
    require(at, "arm", !row.arm.empty());
    require(at, "repetition", row.repetition.has_value());
    return row;
  }

 private:
  void read_cell(std::size_t at, std::size_t column, std::string& value) const {
    value = table_.text(at, column);
  }
  void read_cell(std::size_t at, std::size_t column, number& value) const {
    value = table_.number(at, column);
    // A time that is not positive is a fault of its run, and is tabulated as one.
    auto const& name = table_.header()[column];
    bool const is_time = name.ends_with("_ms") || name.ends_with("_seconds") ||
                         name.find("_perf") != std::string::npos;
    if (value && !is_time && (*value < 0 || *value > 1e15)) {
      table_.refuse(at, column, "which is not a count; correct it, or leave it empty");
    }
  }
  void read_cell(std::size_t at, std::size_t column, bool& value) const {
    value = table_.flag(at, column).value_or(false);
  }
  void require(std::size_t at, std::string_view name, bool given) const {
    if (given) return;
    table_.refuse(at, *table_.column(name), "but every run needs one; fill it or remove the row");
  }

  csv_table const& table_;
  std::vector<std::optional<std::size_t>> columns_;
};

/// Gives words that differ only in letter case one spelling: the standard one, or the first seen.
class spellings {
 public:
  spellings() = default;
  explicit spellings(std::span<std::string_view const> standard) {
    for (auto const word : standard) first_.emplace(lower_case(word), word);
  }

  void unify(std::string& word) { word = first_.try_emplace(lower_case(word), word).first->second; }

 private:
  std::map<std::string, std::string> first_;
};

/// Any other word would pass for a run that retrieval reached.
inline std::string known_decision(csv_table const& table, std::size_t at, std::string const& word) {
  constexpr std::array decisions{"BaselineSearch", "ContextualSearch", "RetrievalSeededSearch",
                                 "ExactReuse"};
  std::string const folded = lower_case(word);
  for (char const* decision : decisions) {
    if (folded == lower_case(decision)) return decision;
  }
  for (char const* blank : {"na", "n/a", "#n/a", "<na>", "nan", "null", "none", "-"}) {
    if (folded == blank) return {};
  }
  table.refuse(at, *table.column("decision"),
               fmt::format("which is none of {}; correct it, or leave it empty",
                           fmt::join(decisions, ", ")));
}

inline run_rows read_per_run(fs::path const& path) {
  constexpr std::array<std::string_view, 5> keywords{"completed", "censored", "failed", "live",
                                                     "replayed"};
  auto const table = csv_table::read(
      path, {"workload", "arm", "repetition", "status", "correct", "selected_latency_ms"});
  row_reader const reader(table);
  spellings arms(built_in_arms);
  spellings words(keywords);
  spellings names;
  auto const read = [&](std::size_t at) {
    run_row row = reader.read(at);
    arms.unify(row.arm);
    for (auto* name : {&row.workload, &row.family}) names.unify(*name);
    for (auto* word : {&row.status, &row.mode}) words.unify(*word);
    if (!row.decision.empty()) row.decision = known_decision(table, at, row.decision);
    return row;
  };

  run_rows study;
  study.rows.reserve(table.rows());
  std::map<std::tuple<std::string, std::string, number>, std::size_t> first_seen;
  for (std::size_t at = 0; at < table.rows(); ++at) {
    run_row row = read(at);
    auto const [first, fresh] = first_seen.try_emplace({row.workload, row.arm, row.repetition}, at);
    if (fresh) {
      study.rows.push_back(std::move(row));
    } else if (!(row == read(first->second))) {
      table.refuse(at, *table.column("repetition"),
                   fmt::format("as on line {}, which gives other results for {:.80} on {:.80}; "
                               "remove one, or number it anew",
                               table.line(first->second), row.arm, row.workload));
    }
  }
  if (auto const repeats = table.rows() - study.rows.size(); repeats > 0) {
    study.notes.push_back(fmt::format("Rows left out as copies of earlier ones: {}.", repeats));
  }
  return study;
}

}  // namespace tourney::detail::analysis
