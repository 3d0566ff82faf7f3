#pragma once

// The words, records and numbers of CSV text.

#include <algorithm>
#include <charconv>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tourney::detail::csv_syntax {

inline constexpr std::size_t max_columns = 16'384;  // A spreadsheet's own limit.
inline constexpr std::string_view no_break_space = "\u00a0";
inline constexpr std::string_view byte_order_mark = "\ufeff";

inline bool skip(std::string_view& text, std::string_view prefix) {
  bool const found = text.starts_with(prefix);
  if (found) text.remove_prefix(prefix.size());
  return found;
}

inline std::string_view trimmed(std::string_view text) {
  for (std::size_t before = 0; before != text.size();) {
    before = text.size();
    for (std::string_view const blank : {{" "}, {"\t"}, no_break_space, byte_order_mark}) {
      skip(text, blank);
      if (text.ends_with(blank)) text.remove_suffix(blank.size());
    }
  }
  return text;
}

/// Takes from `text` all that comes before a line's end or `stop`.
inline std::string_view take_until(std::string_view& text, char stop) {
  std::size_t size = 0;
  while (size < text.size() && text[size] != stop && text[size] != '\n' && text[size] != '\r') {
    ++size;
  }
  auto const taken = text.substr(0, size);
  text.remove_prefix(size);
  return taken;
}

inline bool skip_line_end(std::string_view& text) {
  return skip(text, "\r\n") || skip(text, "\n") || skip(text, "\r");
}

/// A spreadsheet's errors, such as #N/A, are cells.
inline bool starts_comment(std::string_view text) {
  for (std::string_view const failed : {"#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!"}) {
    if (text.starts_with(failed)) return false;
  }
  return text.starts_with('#') || text.starts_with("//");
}

/// Whether `text` is written behind an apostrophe, which reading takes off again: what a
/// spreadsheet would run as a formula, what would start a comment, and what starts with one.
inline bool needs_guard(std::string_view text) {
  return text.substr(0, 1).find_first_of("=+-@\t\r'") == 0 || starts_comment(text);
}

/// Reads the records of RFC 4180, with any separator and line end.
struct scanner {
  std::string_view rest;
  char separator = ',';
  std::size_t line = 1;

  /// Skips the next line if it is a comment, whatever quotes and separators it holds.
  bool skip_comment() {
    auto after = rest;
    skip(after, byte_order_mark);
    after.remove_prefix(
        std::min(after.find_first_not_of(separator == '\t' ? " " : " \t"), after.size()));
    if (!starts_comment(after)) return false;
    take_until(after, '\n');
    line += skip_line_end(after) ? 1 : 0;
    rest = after;
    return true;
  }

  /// Reads the next record, and gives what is wrong with it, if anything.
  std::optional<std::string> read(std::vector<std::string>& cells) {
    cells.clear();
    do {
      if (cells.size() == max_columns) {
        return "it has more than the limit of " + std::to_string(max_columns) + " cells";
      }
      while (skip(rest, " ")) continue;
      std::string& cell = cells.emplace_back();
      if (skip(rest, "\"") && !read_quoted(cell)) return "a quote is never closed; close it";
      cell += trimmed(take_until(rest, separator));
    } while (skip(rest, {&separator, 1}));
    line += skip_line_end(rest) ? 1 : 0;
    return std::nullopt;
  }

  bool read_quoted(std::string& cell) {
    while (!rest.empty()) {
      cell += take_until(rest, '"');
      if (skip_line_end(rest)) {
        cell += '\n';
        ++line;
      } else if (skip(rest, "\"\"")) {
        cell += '"';
      } else if (skip(rest, "\"")) {
        cell = std::string(trimmed(cell));
        return true;
      }
    }
    return false;
  }
};

/// `text` as a number whose decimal mark is `mark`. The other mark, an apostrophe or a space may
/// group its whole part in threes.
inline std::optional<double> read_number(std::string_view text, char mark) {
  auto const skip_digits = [&text](std::string& into) {
    auto const count = std::min(text.find_first_not_of("0123456789"), text.size());
    into += text.substr(0, count);
    text.remove_prefix(count);
    return count;
  };
  std::string plain = skip(text, "-") || skip(text, "\u2212") ? "-" : "";
  if (plain.empty()) skip(text, "+");
  bool const zero_first = text.starts_with('0');
  std::size_t const leading = skip_digits(plain);
  while (skip(text, mark == '.' ? "," : ".") || skip(text, "'") || skip(text, "\u2019") ||
         skip(text, " ") || skip(text, no_break_space) || skip(text, "\u202f")) {
    if (zero_first || leading == 0 || leading > 3 || skip_digits(plain) != 3) return std::nullopt;
  }
  if (skip(text, {&mark, 1})) plain += '.';
  plain += text;
  double value = 0;
  auto const [end, failure] = std::from_chars(plain.data(), plain.data() + plain.size(), value);
  bool const wrong_mark = text.find('.') != std::string_view::npos;
  if (failure != std::errc() || end != plain.data() + plain.size() || wrong_mark) {
    return std::nullopt;
  }
  return value;
}

}  // namespace tourney::detail::csv_syntax
