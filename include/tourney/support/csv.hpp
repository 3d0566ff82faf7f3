#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tourney/support/files.hpp"

namespace tourney::detail {

inline constexpr std::size_t max_csv_bytes = 64 * mebibyte;
inline constexpr std::size_t max_csv_rows = 200'000;
inline constexpr std::size_t max_csv_cells = 16'000'000;
inline constexpr std::size_t max_csv_title_lines = 100;

/// `name` in lower case, with its words joined by single underscores.
TOURNEY_ENTRY std::string folded_name(std::string_view name);

/// A table as people save it. The separator is the one that makes a header of the required
/// columns. Lines above the header, empty rows, lines that start with `#` or `//` and repeated
/// headers are skipped, and cells are trimmed. It must be UTF-8. Every error names the file, and
/// the line if there is one.
class csv_table {
 public:
  /// `required` holds at least one folded name. `origin` names the text in errors.
  TOURNEY_ENTRY csv_table(std::string_view text, std::string origin,
                          std::vector<std::string> const& required);

  [[nodiscard]] static csv_table read(fs::path const& path,
                                      std::vector<std::string> const& required) {
    return {read_file(path, max_csv_bytes), path.string(), required};
  }

  [[nodiscard]] std::size_t rows() const { return lines_.size(); }

  /// The folded names.
  [[nodiscard]] std::vector<std::string> const& header() const { return header_; }

  /// Refuses a name that heads two columns with different cells.
  [[nodiscard]] TOURNEY_ENTRY std::optional<std::size_t> column(std::string_view name) const;

  [[nodiscard]] TOURNEY_ENTRY std::string_view text(std::size_t row, std::size_t column) const;

  /// Takes a decimal point or comma, and grouped digits. The table's other numbers decide what
  /// "1,234" means. The result is finite, and empty for a blank cell, "NA", "inf" and the like.
  [[nodiscard]] TOURNEY_ENTRY std::optional<double> number(std::size_t row,
                                                           std::size_t column) const;

  /// True or false, yes or no, 1 or 0; empty for a blank cell.
  [[nodiscard]] TOURNEY_ENTRY std::optional<bool> flag(std::size_t row, std::size_t column) const;

  /// Where the row starts in the file, from 1.
  [[nodiscard]] std::size_t line(std::size_t row) const { return lines_[row]; }

  /// Throws `FILE, line N: COLUMN is "CELL", complaint`.
  [[noreturn]] TOURNEY_ENTRY void refuse(std::size_t row, std::size_t column,
                                         std::string_view complaint) const;

 private:
  TOURNEY_ENTRY void add_row(std::vector<std::string> const& cells, std::size_t line);
  [[nodiscard]] TOURNEY_ENTRY char decimal_mark() const;

  std::string origin_;
  char separator_ = ',';
  std::vector<std::string> header_;
  std::string cells_;                     ///< End to end: a string each would take 32 bytes a cell.
  std::vector<std::uint32_t> bounds_{0};  ///< Into `cells_`, row by row.
  std::vector<std::uint32_t> lines_;
  mutable std::optional<char> decimal_mark_;  ///< Looked for only once a number needs it.
};

/// Builds CSV text from calls that each give a column's name and its cell.
class csv_writer {
 public:
  TOURNEY_ENTRY void operator()(std::string_view column, std::string_view text);
  TOURNEY_ENTRY void operator()(std::string_view column, std::optional<double> value);

  void operator()(std::string_view column, std::same_as<bool> auto value) {
    (*this)(column, value ? "True" : "False");
  }

  /// Ends a row. The first is the header: it holds the columns' names in place of their cells.
  void end_row() {
    text_.back() = '\n';
    in_header_ = false;
  }

  [[nodiscard]] std::string take() { return std::move(text_); }

 private:
  std::string text_;
  bool in_header_ = true;
};

/// Calls `columns(writer, row)` for each row, and on a blank one for the header.
template <class Row, class Columns>
std::string to_csv(std::vector<Row> const& rows, Columns const& columns) {
  csv_writer writer;
  auto const write = [&](Row const& row) {
    columns(writer, row);
    writer.end_row();
  };
  write(Row{});
  for (auto const& row : rows) write(row);
  return writer.take();
}

}  // namespace tourney::detail

#ifndef TOURNEY_PRECOMPILED
#include "tourney/support/csv.ipp"
#endif
