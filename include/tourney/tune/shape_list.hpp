#pragma once

// Slow to compile: include it from .ipp files only.

#include <fmt/format.h>

#include <cmath>
#include <limits>
#include <string>
#include <vector>

#include "tourney/study/selection.hpp"
#include "tourney/support/csv.hpp"

namespace tourney::detail {

/// The family that `name` gives or, if it is empty, the study's only one.
inline any_family const& family_of_list(study_definition const& study, std::string const& name) {
  std::vector<std::string> names;
  for (auto const& kind : study.families) names.push_back(kind.name);
  bool const only_one = std::equal(names.begin() + 1, names.end(), names.begin());
  if (auto const* const kind = find_family(study, name.empty() && only_one ? names[0] : name)) {
    return *kind;
  }
  throw error(fmt::format("--family must say whose shapes these are: {}.{}", fmt::join(names, ", "),
                          suggestion(name, names)));
}

/// The workload ids of a CSV file that has a column for each dimension of `kind`. A dimension that
/// ids may leave out may be left out here too.
inline std::vector<std::string> read_shape_list(fs::path const& path, any_family const& kind) {
  id_pattern const pattern(kind.about.id);
  std::vector<std::string> required;
  for (std::size_t at = 0; at < pattern.dimensions(); ++at) {
    if (!pattern.is_optional(at)) required.push_back(folded_name(pattern.name(at)));
  }
  if (required.empty()) required = {folded_name(pattern.name(0))};
  auto const table = csv_table::read(path, required);
  if (table.rows() == 0) throw error(path.string() + " lists no shape");

  std::vector<std::string> ids;
  for (std::size_t row = 0; row < table.rows(); ++row) {
    extents values = kind.default_extents;
    for (std::size_t at = 0; at < pattern.dimensions(); ++at) {
      auto const column = table.column(folded_name(pattern.name(at)));
      if (pattern.is_optional(at) && (!column || table.text(row, *column).empty())) continue;
      double const extent = table.number(row, *column).value_or(0);
      if (extent < 1 || extent > std::numeric_limits<int>::max() || extent != std::trunc(extent)) {
        table.refuse(row, *column, "and a dimension is a positive whole number");
      }
      values[at] = static_cast<int>(extent);
    }
    ids.push_back(pattern.format(values, kind.default_extents));
  }
  return ids;
}

}  // namespace tourney::detail
