#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tourney/analysis/destination.hpp"
#include "tourney/analysis/report/wording.hpp"
#include "tourney/support/files.hpp"

namespace tourney::detail::reporting {

inline std::string markdown_text(std::string_view text) {
  std::string safe;
  for (char const letter : clipped(text)) {
    if (std::string_view(R"(\`*_[]<>|&~$!#:@)").find(letter) != std::string_view::npos)
      safe += '\\';
    safe += letter;
  }
  return safe;
}

inline std::string latex_text(std::string_view text) {
  constexpr std::pair<std::string_view, std::string_view> spellings[] = {
      {"\\", R"(\textbackslash{})"},
      {"^", R"(\textasciicircum{})"},
      {"~", R"(\textasciitilde{})"},
      {"<", R"(\textless{})"},
      {">", R"(\textgreater{})"},
      {"|", R"(\textbar{})"},
      {"[", "{[}"},
      {"*", "{*}"},
      {"µ", R"($\mu$)"},
      {"–", "--"},
      {"…", R"(\dots{})"}};
  std::string const line = clipped(text);
  std::string safe;
  for (std::string_view rest = line; !rest.empty();) {
    auto const* const known =
        std::find_if(std::begin(spellings), std::end(spellings),
                     [&](auto const& one) { return rest.starts_with(one.first); });
    if (known != std::end(spellings)) {
      safe += known->second;
      rest.remove_prefix(known->first.size());
      continue;
    }
    if (std::string_view("#$%&_{}").find(rest.front()) != std::string_view::npos) safe += '\\';
    safe += rest.front();
    rest.remove_prefix(1);
  }
  return safe;
}

template <class Escape>
std::string joined_row(std::vector<std::string> row, Escape const& escape, std::string_view gap) {
  for (auto& cell : row) cell = escape(cell);
  return fmt::format("{}", fmt::join(row, gap));
}

inline std::string markdown_table(std::string const& caption, text_table const& table) {
  std::string text = "\n" + markdown_text(caption) + "\n\n";
  for (auto const& row : table) {
    text += "| " + joined_row(row, markdown_text, " | ") + " |\n";
    if (&row == &table.front())
      text +=
          fmt::format("|---|{}\n", fmt::join(std::vector<std::string>(row.size() - 1, "--:|"), ""));
  }
  return text;
}

inline std::string latex_table(std::string const& caption, text_table const& table) {
  std::string text = fmt::format(
      "\n\\begin{{table}}\n\\centering\n\\caption{{{}}}\n\\begin{{tabular}}{{l{}}}\n\\hline\n",
      latex_text(caption), std::string(table.front().size() - 1, 'r'));
  for (auto const& row : table) {
    text += joined_row(row, latex_text, " & ") + " \\\\\n" +
            (&row == &table.front() ? "\\hline\n" : "");
  }
  return text + "\\hline\n\\end{tabular}\n\\end{table}\n";
}

/// Writes the report's main tables as tables.md and tables.tex, to paste into a paper.
inline void publish_manuscript_tables(findings const& found, fs::path const& out) {
  std::string const margin =
      found.margin_percent
          ? fmt::format(", and whether the arms are alike within {:g}%", *found.margin_percent)
          : "";
  std::pair<std::string, text_table> const tables[] = {
      {fmt::format("Geometric means over workloads. Regret is against {}. {}", yardstick(found),
                   lacks_llm_wait(found) ? wait_footnote : ""),
       arms_table(found)},
      {planned_caption, contrasts_table(found, found.planned)},
      {"Ratios of latency. Below 1, the first arm is faster.",
       contrasts_table(found, found.latency())},
      {"The smallest difference that would be found four times in five" + margin + ".",
       equivalence_table(found)}};
  std::string markdown = fmt::format("<!-- {} -->\n", analysis::manuscript_mark);
  std::string latex = fmt::format("% {}\n", analysis::manuscript_mark);
  for (auto const& [caption, table] : tables) {
    if (table.size() < 2 || table.front().size() < 2) continue;
    markdown += markdown_table(caption, table);
    latex += latex_table(caption, table);
  }
  publish(out / "tables.md", markdown, durability::cached);
  publish(out / "tables.tex", latex, durability::cached);
}

}  // namespace tourney::detail::reporting
