#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "tourney/support/csv.hpp"
#include "tourney/support/csv_syntax.hpp"
#include "tourney/support/text.hpp"
#include "tourney/support/utf8.hpp"

namespace tourney::detail {

TOURNEY_ENTRY std::string folded_name(std::string_view name) {
  std::string folded;
  for (char const letter : lower_case(csv_syntax::trimmed(name))) {
    if (letter != ' ' && letter != '-' && letter != '_') {
      folded += letter;
    } else if (!folded.ends_with('_')) {
      folded += '_';
    }
  }
  return folded;
}

namespace csv_syntax {

inline bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::find(words.begin(), words.end(), word) != words.end();
}

/// A scanner at the first line that, with some separator, names all the required columns.
inline scanner find_header(std::string_view text, std::string const& origin,
                           std::vector<std::string> const& required) {
  constexpr std::size_t longest_header = 65'536;
  auto fewest_missing = required;
  std::vector<std::string> names;
  for (std::size_t line = 1; line <= max_csv_title_lines; ++line) {
    auto const start = text;
    auto const candidate = take_until(text, '\n').substr(0, longest_header);
    skip_line_end(text);
    for (char const separator : {',', ';', '\t', '|'}) {
      if (scanner{candidate, separator}.read(names)) continue;
      // A header that was commented out. A column of row numbers may be called "#".
      if (starts_comment(names[0]) && names[0] != "#") continue;
      auto missing = required;
      for (auto const& name : names) std::erase(missing, folded_name(name));
      if (missing.empty()) return {start, separator, line};
      if (missing.size() < fewest_missing.size()) fewest_missing = missing;
    }
  }
  throw error(fmt::format("{} has no column {}; one of its first {} lines must be a header with {}",
                          origin, fmt::join(fewest_missing, ", "), max_csv_title_lines,
                          fmt::join(required, ", ")));
}

}  // namespace csv_syntax

TOURNEY_ENTRY csv_table::csv_table(std::string_view text, std::string origin,
                                   std::vector<std::string> const& required)
    : origin_(std::move(origin)) {
  if (auto const line = first_foreign_line(text)) {
    throw error(fmt::format(R"({}, line {}: it is not UTF-8 text; save it as "CSV UTF-8")", origin_,
                            *line));
  }
  csv_syntax::skip(text, csv_syntax::byte_order_mark);
  auto records = csv_syntax::find_header(text, origin_, required);
  separator_ = records.separator;
  records.read(header_);
  for (auto& name : header_) name = folded_name(name);

  auto const names = [](auto const& cell, auto const& name) { return folded_name(cell) == name; };
  auto const filled = [](auto const& cell) { return !cell.empty(); };
  bool all_full = true;
  std::vector<std::string> cells;
  for (std::size_t scanned = 0; !records.rest.empty(); scanned += cells.size()) {
    while (records.skip_comment()) continue;
    std::size_t const line = records.line;
    auto const refuse_line = [&](std::string_view cause) {
      throw error(fmt::format("{}, line {}: {}", origin_, line, cause));
    };
    if (auto const fault = records.read(cells)) refuse_line(*fault);
    if (rows() > max_csv_rows || std::max(scanned, bounds_.size()) > max_csv_cells) break;
    if (std::none_of(cells.begin(), cells.end(), filled)) continue;
    // A spreadsheet may have quoted a comment. In a whole row, quoted text is a name.
    bool const comment = cells[0].starts_with('#') || cells[0].starts_with("```");
    bool const alone = header_.size() > 1 && std::none_of(cells.begin() + 1, cells.end(), filled);
    if (comment && (alone || cells.size() < header_.size())) continue;
    if (std::equal(cells.begin(), cells.end(), header_.begin(), header_.end(), names)) continue;

    // Some programs drop a row's last empty cells. If only the last row is short, it was cut.
    bool const full = cells.size() >= header_.size();
    bool const cut = !full && all_full && rows() > 0 && records.rest.empty();
    if (cut || (full && std::any_of(cells.begin() + header_.size(), cells.end(), filled))) {
      refuse_line(fmt::format("the header has {} cells, but this row has {}; {}", header_.size(),
                              cells.size(),
                              cut ? "complete or remove it" : "quote cells that hold a separator"));
    }
    all_full = all_full && full;
    add_row(cells, line);
  }
  if (!records.rest.empty() || rows() > max_csv_rows || bounds_.size() > max_csv_cells) {
    throw error(fmt::format("{} holds more than the limit of {} rows or {} cells; split it",
                            origin_, max_csv_rows, max_csv_cells));
  }
}

TOURNEY_ENTRY void csv_table::add_row(std::vector<std::string> const& cells, std::size_t line) {
  lines_.push_back(static_cast<std::uint32_t>(line));
  for (std::size_t at = 0; at < header_.size(); ++at) {
    auto const cell = at < cells.size() ? cells[at] : std::string_view();
    bool const guarded = cell.starts_with('\'') && csv_syntax::needs_guard(cell.substr(1));
    cells_ += cell.substr(guarded ? 1 : 0);
    bounds_.push_back(static_cast<std::uint32_t>(cells_.size()));
  }
}

TOURNEY_ENTRY std::optional<std::size_t> csv_table::column(std::string_view name) const {
  std::optional<std::size_t> found;
  for (std::size_t at = 0; at < header_.size(); ++at) {
    if (header_[at] != name) continue;
    for (std::size_t row = 0; found && row < rows(); ++row) {
      if (text(row, at) == text(row, *found)) continue;
      refuse(row, at, "but an earlier column of that name differs; remove or rename one");
    }
    found = at;
  }
  return found;
}

TOURNEY_ENTRY std::string_view csv_table::text(std::size_t row, std::size_t column) const {
  std::size_t const at = row * header_.size() + column;
  return std::string_view(cells_).substr(bounds_[at], bounds_[at + 1] - bounds_[at]);
}

/// '.' or ',', or 0 if the table does not tell.
TOURNEY_ENTRY char csv_table::decimal_mark() const {
  if (decimal_mark_) return *decimal_mark_;
  bool points = false;
  bool commas = false;
  for (std::size_t at = 0; at + 1 < bounds_.size(); ++at) {
    auto const cell = text(0, at);
    bool const by_point = csv_syntax::read_number(cell, '.').has_value();
    if (by_point != csv_syntax::read_number(cell, ',').has_value()) {
      (by_point ? points : commas) = true;
    }
  }
  if (points != commas) return decimal_mark_.emplace(points ? '.' : ',');
  return decimal_mark_.emplace(separator_ == ',' ? '.' : 0);
}

TOURNEY_ENTRY std::optional<double> csv_table::number(std::size_t row, std::size_t column) const {
  auto const cell = text(row, column);
  if (cell.empty()) return std::nullopt;
  auto value = csv_syntax::read_number(cell, '.');
  if (auto const by_comma = csv_syntax::read_number(cell, ','); by_comma && by_comma != value) {
    if (value && std::isfinite(*value) && decimal_mark() == 0) {
      refuse(row, column, "whose mark may be decimal or group thousands; add a decimal place");
    }
    if (!value || decimal_mark() == ',') value = by_comma;
  }
  if (value) return std::isfinite(*value) ? value : std::nullopt;
  if (!csv_syntax::is_one_of(folded_name(cell),
                             {"na", "n/a", "#n/a", "<na>", "null", "none", "_", "–", "—"})) {
    refuse(row, column, "which is not a number; correct it, or leave it empty");
  }
  return std::nullopt;
}

TOURNEY_ENTRY std::optional<bool> csv_table::flag(std::size_t row, std::size_t column) const {
  using csv_syntax::is_one_of;
  auto const word = folded_name(text(row, column));
  if (is_one_of(word, {"true", "t", "yes", "y", "1", "1.0", "1,0"})) return true;
  if (is_one_of(word, {"false", "f", "no", "n", "0", "0.0", "0,0"})) return false;
  if (is_one_of(word, {"", "na", "n/a", "nan", "null", "none"})) return std::nullopt;
  refuse(row, column, "which is neither True nor False; write one of them");
}

TOURNEY_ENTRY void csv_table::refuse(std::size_t row, std::size_t column,
                                     std::string_view complaint) const {
  throw error(fmt::format("{}, line {}: {} is \"{:.60}\", {}", origin_, line(row), header_[column],
                          text(row, column), complaint));
}

TOURNEY_ENTRY void csv_writer::operator()(std::string_view column, std::string_view text) {
  if (in_header_) text = column;
  // Semicolons and tabs are quoted too: they are other spreadsheets' separators.
  bool const quoted = std::any_of(text.begin(), text.end(), [](char letter) {
    return letter == ',' || letter == ';' || letter == '"' || (letter >= '\t' && letter <= '\r');
  });
  if (quoted) text_ += '"';
  if (csv_syntax::needs_guard(text)) text_ += '\'';
  if (quoted) {
    for (char const letter : text) text_.append(letter == '"' ? 2 : 1, letter);
    text_ += '"';
  } else {
    text_ += text;
  }
  text_ += ',';
}

TOURNEY_ENTRY void csv_writer::operator()(std::string_view column, std::optional<double> value) {
  if (in_header_ || !value || !std::isfinite(*value)) return (*this)(column, "");
  // Fifteen digits hide the rounding of a change of units: 12.3 µs is 0.0123 ms.
  std::array<char, 32> digits{};
  char* const first = digits.data();
  char* const last = first + digits.size();
  bool const whole = std::abs(*value) < 1e15 && *value == std::trunc(*value);
  text_.append(first, whole
                          ? std::to_chars(first, last, static_cast<long long>(*value)).ptr
                          : std::to_chars(first, last, *value, std::chars_format::general, 15).ptr);
  text_ += ',';
}

}  // namespace tourney::detail
