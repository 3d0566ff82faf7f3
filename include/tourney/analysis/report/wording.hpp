#pragma once

// Figures and tables as text, alike in the terminal and in the report.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "tourney/analysis/findings.hpp"

namespace tourney::detail::reporting {

using analysis::contrast;
using analysis::findings;
using analysis::summary;
using stats::number;

/// Rows of cells, of which the first is the header.
using text_table = std::vector<std::vector<std::string>>;

inline constexpr char const* unknown = "–";
inline constexpr char const* wait_footnote =
    "* Lacks the wait for the LLM, which was not measured: the true time is longer.";

inline constexpr char const* planned_caption =
    "The planned contrasts, with p corrected for these alone.";

inline bool starts_character(char byte) { return (static_cast<unsigned char>(byte) >> 6) != 2; }

inline std::size_t length_of(std::string_view text) {
  return static_cast<std::size_t>(std::count_if(text.begin(), text.end(), starts_character));
}

/// `text` on one line, without control characters, and at most `length` characters long.
inline std::string clipped(std::string_view text, std::size_t length = std::string::npos) {
  bool const fits = length_of(text) <= length;
  std::string shown;
  std::size_t count = 0;
  for (char const byte : text) {
    if (!fits && starts_character(byte) && ++count >= length) return shown + "…";
    shown += static_cast<unsigned char>(byte) < ' ' || byte == '\x7f' ? ' ' : byte;
  }
  return shown;
}

/// The same for a name, which loses its middle: "+neighbours=1" and "+neighbours=8" end theirs.
inline std::string abridged(std::string_view name, std::size_t length) {
  if (length_of(name) <= length) return clipped(name);
  std::size_t const tail_length = 2 * length / 3;
  std::size_t tail = name.size();
  for (std::size_t kept = 0; kept < tail_length;) kept += starts_character(name[--tail]) ? 1 : 0;
  return clipped(name, length - tail_length) + clipped(name.substr(tail));
}

inline std::string plural(std::size_t count, std::string_view one, std::string_view many = {}) {
  if (count == 1) return fmt::format("1 {}", one);
  return many.empty() ? fmt::format("{} {}s", count, one) : fmt::format("{} {}", count, many);
}

/// To at least `digits` significant digits.
inline std::string rounded(number value, int digits = 3) {
  if (!value) return unknown;
  if (*value == 0 || std::abs(*value) < 1e-5 || std::abs(*value) >= 1e7) {
    return fmt::format("{:.{}g}", *value, digits);
  }
  int const whole = static_cast<int>(std::floor(std::log10(std::abs(*value)))) + 1;
  return fmt::format("{:.{}f}", *value, std::max(0, digits - whole));
}

/// 26, 746k, 1.20M.
inline std::string count_text(number count) {
  if (!count) return unknown;
  if (*count < 1e4) return fmt::format("{:g}", *count);
  if (*count < 1e6) return rounded(*count / 1e3) + "k";
  return *count < 1e9 ? rounded(*count / 1e6) + "M" : rounded(*count / 1e9) + "G";
}

inline std::string ratio_text(number ratio) {
  return ratio >= 0.1 && ratio < 10.0 ? fmt::format("{:.3f}", *ratio) : rounded(ratio);
}

inline std::string corrected_p_name(findings const& found) {
  return found.method.correction.name + " p";
}

inline std::string interval_text(stats::effect const& found) {
  return found.low ? ratio_text(found.low) + "–" + ratio_text(found.high) : unknown;
}

inline std::string p_text(number p) {
  if (!p) return unknown;
  return *p < 0.001 ? "<0.001" : fmt::format("{:.3f}", *p);
}

inline std::string regret_text(number ratio) {
  return ratio ? fmt::format("{:.1f}%", 100 * (*ratio - 1)) : unknown;
}

inline std::string marked(std::string text, bool llm_wait_missing) {
  if (llm_wait_missing && text != unknown) text += '*';
  return text;
}

inline std::string pair_name(contrast const& pair, std::size_t length = 60) {
  return abridged(pair.numerator, length) + " / " + abridged(pair.denominator, length);
}

inline std::string yardstick(findings const& found) {
  return found.has_optimum ? "the sweep’s optimum" : "the best that any run found";
}

inline bool lacks_llm_wait(findings const& found) {
  return std::any_of(found.arms.begin(), found.arms.end(), [](summary const& arm) {
    return arm.llm_wait_missing && arm.readiness_seconds;
  });
}

/// The values that the runs give for one of their fields.
inline std::string stated(findings const& found, std::string analysis::run_row::*field) {
  std::set<std::string_view> values;
  for (auto const& row : found.grid.rows()) values.insert(row.*field);
  values.erase("");
  return clipped(fmt::to_string(fmt::join(values, " and ")), 120);
}

/// Whether the data is live or replayed, from which GPU and model, and how much of it there is.
inline std::string provenance(findings const& found) {
  auto const& grid = found.grid;
  auto const mode = stated(found, &analysis::run_row::mode);
  auto const gpu = stated(found, &analysis::run_row::gpu);
  auto const model = stated(found, &analysis::run_row::model);
  bool const asked = std::any_of(found.arms.begin(), found.arms.end(), [](summary const& arm) {
    return arm.runs > 0 && arm.requests != 0.0;
  });
  auto const families = grid.families().size();
  return fmt::format(
      "{} of {} on {}{}.\nData: {}. GPU: {}. Model: {}.", plural(grid.rows().size(), "run"),
      plural(grid.arms().size(), "arm"), plural(grid.workloads().size(), "workload"),
      families == 0 ? "" : " in " + plural(families, "family", "families"),
      mode.empty() ? "not stated whether live or replayed" : mode, gpu.empty() ? "not stated" : gpu,
      !model.empty() ? model
      : asked        ? "not stated"
                     : "none");
}

/// What a reader must know before any figure; empty if retrieval reached every arm that uses it.
inline std::vector<std::string> untreated_notices(findings const& found) {
  std::vector<std::string> notices;
  for (auto const& arm : found.arms) {
    if (!arm.never_treated()) continue;
    notices.push_back(fmt::format(
        "{} was never treated: retrieval found nothing in {} of {}. Its results say nothing about "
        "retrieval. `tourney corpus query` shows why a lookup misses.",
        abridged(arm.arm, 60), arm.correct, plural(arm.correct, "counted run")));
  }
  return notices;
}

/// Drops the columns in which nothing is known.
inline text_table without_blank_columns(text_table table) {
  for (auto column = table.front().size(); column-- > 0;) {
    if (std::all_of(table.begin() + 1, table.end(),
                    [&](auto const& row) { return row[column] == unknown; })) {
      for (auto& row : table) row.erase(row.begin() + column);
    }
  }
  return table;
}

inline text_table arms_table(findings const& found) {
  text_table table{
      {"arm", "latency µs", "regret", "readiness s", "attempts", "distinct", "correct", "tokens"}};
  for (auto const& arm : found.arms) {
    table.push_back({arm.arm, rounded(analysis::ratio_of(arm.latency_ms, 1e-3), 4),
                     regret_text(found.regret(arm)),
                     marked(rounded(arm.readiness_seconds), arm.llm_wait_missing),
                     count_text(arm.attempts), count_text(arm.distinct_configs),
                     fmt::format("{}/{}", arm.correct, arm.runs), count_text(arm.tokens())});
  }
  return without_blank_columns(table);
}

inline text_table contrasts_table(findings const& found, std::span<contrast const> pairs) {
  std::string const p = corrected_p_name(found);
  text_table table{{"latency", "ratio", "95% interval", "wins–ties–losses", p, "family ratio",
                    "family interval", "family " + p}};
  for (auto const& pair : pairs) {
    auto const& all = pair.by_workload;
    if (!all.ratio) continue;
    table.push_back({pair_name(pair), ratio_text(all.ratio), interval_text(all),
                     fmt::format("{}–{}–{}", all.wins, all.ties, all.losses),
                     p_text(all.corrected_p), ratio_text(pair.by_family.ratio),
                     interval_text(pair.by_family), p_text(pair.by_family.corrected_p)});
  }
  return without_blank_columns(table);
}

inline text_table equivalence_table(findings const& found) {
  auto const verdict = [](analysis::likeness const& level) {
    return !level.p ? unknown : level.shown ? "yes" : "not shown";
  };
  text_table table{{"latency", "detectable", "alike", corrected_p_name(found), "family detectable",
                    "family alike"}};
  for (auto const& [pair, all, families] : found.equivalences) {
    table.push_back({pair_name(pair), regret_text(all.detectable), verdict(all),
                     p_text(all.corrected_p), regret_text(families.detectable), verdict(families)});
  }
  return without_blank_columns(table);
}

/// For the contrasts of latency, or else for those of readiness.
inline text_table replication_table(findings const& found, bool latency) {
  text_table table{
      {latency ? "latency" : "readiness", "here", "reference", "by workload", "by family"}};
  for (auto const& both : found.replications) {
    if (both.is_latency() != latency) continue;
    table.push_back(
        {pair_name(both.ours),
         marked(ratio_text(both.ours.by_workload.ratio), both.ours.llm_wait_missing),
         marked(ratio_text(both.theirs.by_workload.ratio), both.theirs.llm_wait_missing),
         both.verdict(&contrast::by_workload), both.verdict(&contrast::by_family)});
  }
  return table;
}

}  // namespace tourney::detail::reporting
