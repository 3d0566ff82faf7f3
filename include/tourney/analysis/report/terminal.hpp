#pragma once

#include <algorithm>
#include <numeric>
#include <span>
#include <string>
#include <vector>

#include "tourney/analysis/report/wording.hpp"

namespace tourney::detail::reporting {

inline constexpr std::size_t terminal_columns = 100;

/// Breaks lines between words.
inline std::string wrapped(std::string_view text) {
  std::string lines;
  std::size_t used = 0;
  while (!text.empty()) {
    std::size_t const size = std::min(text.find_first_of(" \n"), text.size());
    auto const word = clipped(text.substr(0, size), terminal_columns);
    if (used > 0) {
      bool const fits = used + length_of(word) <= terminal_columns;
      lines += fits ? ' ' : '\n';
      used = fits ? used : 0;
    }
    lines += word;
    used = text.substr(size).starts_with('\n') ? terminal_columns + 1 : used + length_of(word) + 1;
    text.remove_prefix(std::min(size + 1, text.size()));
  }
  return lines + '\n';
}

/// Each name of a pair gives way by itself, or the second would be all that is left.
inline std::string fitted(std::string_view cell, std::size_t width) {
  constexpr std::string_view over = " / ";
  std::size_t const gap = cell.find(over);
  if (length_of(cell) <= width || gap == std::string_view::npos) return abridged(cell, width);
  std::string_view const second = cell.substr(gap + over.size());
  std::size_t const room = width - over.size();
  std::string const first =
      abridged(cell.substr(0, gap), room - std::min(room / 2, length_of(second)));
  return first + std::string(over) + abridged(second, room - length_of(first));
}

/// Names to the left, figures to the right. The names give way if the table is too wide.
inline std::string aligned(text_table const& table) {
  std::vector<std::size_t> widths(table.front().size());
  for (auto const& row : table) {
    for (std::size_t at = 0; at < row.size(); ++at) {
      widths[at] = std::max(widths[at], length_of(row[at]) + (at > 0 ? 2 : 0));
    }
  }
  auto const figures = std::accumulate(widths.begin() + 1, widths.end(), std::size_t{0});
  widths[0] = std::min(widths[0], terminal_columns - std::min(figures, terminal_columns - 8));
  std::string text;
  for (auto const& row : table) {
    for (std::size_t at = 0; at < row.size(); ++at) {
      auto const cell = fitted(row[at], widths[at]);
      std::string const padding(widths[at] - length_of(cell), ' ');
      text += at == 0 ? cell + padding : padding + cell;
    }
    text += '\n';
  }
  return text;
}

inline std::string verdict_of(stats::effect const& found) {
  if (!found.ratio) return "no data";
  if (!found.clear()) return "unclear";
  return *found.ratio < 1 ? "faster" : "slower";
}

inline text_table verdicts_table(findings const& found, std::span<contrast const> pairs) {
  std::string const p = corrected_p_name(found);
  text_table table{{"latency", "ratio", "95% interval", p, "family " + p, "verdict"}};
  for (auto const& pair : pairs) {
    auto const& effect = pair.by_workload;
    table.push_back({pair_name(pair), ratio_text(effect.ratio), interval_text(effect),
                     p_text(effect.corrected_p), p_text(pair.by_family.corrected_p),
                     found.lacks_treatment(pair) ? "untreated" : verdict_of(effect)});
  }
  return without_blank_columns(table);
}

inline std::string terminal_summary(findings const& found) {
  std::string text;
  for (auto const& notice : untreated_notices(found)) text += wrapped(notice) + '\n';
  text += wrapped(provenance(found)) + '\n' + aligned(arms_table(found));
  text += wrapped(
      fmt::format("Geometric means over workloads. Regret is against {}.", yardstick(found)));
  if (lacks_llm_wait(found)) text += wrapped(wait_footnote);
  if (!found.latency().empty()) text += '\n' + aligned(verdicts_table(found, found.latency()));
  if (!found.planned.empty())
    text += '\n' + wrapped(planned_caption) + aligned(verdicts_table(found, found.planned));
  if (auto const alike = equivalence_table(found);
      found.margin_percent && alike.front().size() > 1) {
    text += fmt::format("\nAlike within {:g}%:\n", *found.margin_percent) + aligned(alike);
    text += wrapped(
        "That takes both a low p and an interval within the margin. A difference that is beyond "
        "noise may still be so small.");
  }
  if (!found.replications.empty()) text += '\n' + aligned(replication_table(found, true));
  if (!found.notes.empty()) text += '\n';
  for (auto const& note : found.notes) text += wrapped(clipped(note));
  return text;
}

}  // namespace tourney::detail::reporting
