#pragma once

#include <fmt/format.h>

#include <concepts>
#include <string>
#include <string_view>

#include "tourney/analysis/report/wording.hpp"

namespace tourney::detail::reporting {

/// HTML or SVG. Only `fill` makes it from strings, so that a name always stays text.
struct markup {
  std::string source{};

  markup& operator+=(markup const& more) {
    source += more.source;
    return *this;
  }
  friend markup operator+(markup first, markup const& second) { return first += second; }
  [[nodiscard]] bool empty() const { return source.empty(); }
};

inline std::string escaped(markup const& part) { return part.source; }
inline std::string escaped(double coordinate) { return fmt::format("{:.1f}", coordinate); }
inline std::string escaped(std::integral auto count) { return std::to_string(count); }

inline std::string escaped(std::string_view text) {
  std::string safe;
  for (char const letter : clipped(text)) {
    switch (letter) {
      case '&': safe += "&amp;"; break;
      case '<': safe += "&lt;"; break;
      case '>': safe += "&gt;"; break;
      case '"': safe += "&quot;"; break;
      default: safe += letter;
    }
  }
  return safe;
}

/// Puts the escaped `parts` in place of each {} of `pattern`.
template <std::size_t Size, class... Parts>
markup fill(char const (&pattern)[Size], Parts const&... parts) {
  return {fmt::format(fmt::runtime(pattern), escaped(parts)...)};
}

/// Nothing if the table has no rows or no figures.
inline markup html_table(text_table const& table) {
  if (table.size() < 2 || table.front().size() < 2) return {};
  markup head;
  markup body;
  for (auto const& name : table.front()) head += fill(R"(<th scope="col">{}</th>)", name);
  for (auto row = table.begin() + 1; row != table.end(); ++row) {
    markup cells = fill(R"(<th scope="row">{}</th>)", row->front());
    for (std::size_t at = 1; at < row->size(); ++at) cells += fill("<td>{}</td>", (*row)[at]);
    body += fill("<tr>{}</tr>\n", cells);
  }
  return fill(R"(<div class="table" tabindex="0"><table><thead><tr>{}</tr></thead>)"
              "<tbody>\n{}</tbody></table></div>\n",
              head, body);
}

}  // namespace tourney::detail::reporting
