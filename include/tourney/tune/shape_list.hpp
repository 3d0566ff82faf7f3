#pragma once

// Slow to compile: include it from .ipp files only.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <charconv>
#include <cmath>
#include <optional>
#include <string>
#include <vector>

#include "tourney/study/selection.hpp"
#include "tourney/support/csv.hpp"

namespace tourney::detail {

/// The family that `name` gives or, if it is empty, the study's only one.
inline any_family const& family_of_list(study_definition const& study, std::string const& name) {
  std::vector<std::string> names;
  names.reserve(study.families.size());
  for (auto const& kind : study.families) names.push_back(kind.name);
  bool const only_one = std::equal(names.begin() + 1, names.end(), names.begin());
  if (auto const* const kind = find_family(study, name.empty() && only_one ? names[0] : name)) {
    return *kind;
  }
  throw error(fmt::format("--family must say whose shapes these are: {}.{}", fmt::join(names, ", "),
                          suggestion(name, names)));
}

/// Plain digits are exact. Any other spelling passes through a double, which is exact below 2^53.
inline std::optional<long long> whole_number(csv_table const& table, std::size_t row,
                                             std::size_t column) {
  auto const cell = table.text(row, column);
  long long exact = 0;
  auto const [end, failure] = std::from_chars(cell.data(), cell.data() + cell.size(), exact);
  if (failure == std::errc() && end == cell.data() + cell.size()) return exact;
  auto const number = table.number(row, column);
  if (!number || std::abs(*number) >= 0x1p53 || *number != std::trunc(*number)) return std::nullopt;
  return static_cast<long long>(*number);
}

inline long long read_extent(csv_table const& table, std::size_t row, std::size_t column,
                             field_range range) {
  if (range.least == 0 && range.most == 1) {
    if (auto const flag = table.flag(row, column)) return *flag ? 1 : 0;
    table.refuse(row, column, "and it must be True or False");
  }
  auto const extent = whole_number(table, row, column);
  if (extent && *extent >= range.least && *extent <= range.most) return *extent;
  table.refuse(row, column,
               fmt::format("and it must be a whole number from {} to {}, in plain digits",
                           range.least, range.most));
}

/// A CSV file that has a column for each dimension of `kind`. A dimension that ids may leave out
/// may be left out here too.
inline csv_table read_shape_table(fs::path const& path, any_family const& kind) {
  id_pattern const& pattern = kind.pattern;
  std::vector<std::string> required;
  for (std::size_t at = 0; at < pattern.dimensions(); ++at) {
    if (!pattern.is_optional(at)) required.push_back(folded_name(pattern.name(at)));
  }
  if (required.empty()) required = {folded_name(pattern.name(0))};
  auto table = csv_table::read(path, required);
  if (table.rows() == 0) throw error(path.string() + " lists no shape");
  return table;
}

inline extents read_shape(csv_table const& table, std::size_t row, any_family const& kind) {
  id_pattern const& pattern = kind.pattern;
  extents values = kind.default_extents;
  for (std::size_t at = 0; at < pattern.dimensions(); ++at) {
    auto const column = table.column(folded_name(pattern.name(at)));
    if (pattern.is_optional(at) && (!column || table.text(row, *column).empty())) continue;
    values[at] = read_extent(table, row, *column, pattern.range(at));
  }
  return values;
}

/// The workload ids of such a file.
inline std::vector<std::string> read_shape_list(fs::path const& path, any_family const& kind) {
  auto const table = read_shape_table(path, kind);
  std::vector<std::string> ids;
  ids.reserve(table.rows());
  for (std::size_t row = 0; row < table.rows(); ++row)
    ids.push_back(kind.pattern.format(read_shape(table, row, kind), kind.default_extents));
  return ids;
}

}  // namespace tourney::detail
