#pragma once

// Slow to compile: include it from .ipp files only.

#include <algorithm>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "tourney/records/file_format.hpp"
#include "tourney/support/record.hpp"

namespace tourney::detail {

// clang-format off
struct range_config {
  using named_texts = std::map<std::string, std::string>;

  BOOST_HANA_DEFINE_STRUCT(range_config,
    (json_text, config),
    (std::string, proven_on),  // The workload on which it passed as a winner.
    (named_texts, controls),   // Of that workload.
    (bool, shares_state));
};

struct range_shape {
  BOOST_HANA_DEFINE_STRUCT(range_shape,
    (std::string, workload),
    (double, weight),
    (bool, listed),                                // It was searched, or is in the trace.
    (double, best),                                // Of all configs timed there, kept or not.
    (std::vector<std::optional<double>>, costs));  // By config. Empty where it cannot run.
};

/// All that is kept of the tuning of a range or a trace.
struct range_record {
  BOOST_HANA_DEFINE_STRUCT(range_record,
    (std::string, family),
    (std::string, gpu),
    (int, multiprocessors),
    (std::string, request),  // A digest of all that was asked for.
    (int, searched),
    (bool, default_failed),
    (std::vector<range_config>, configs),
    (std::vector<range_shape>, shapes));
};
// clang-format on

inline constexpr file_format range_format{"tourney range"};

/// The one that `export` takes: the last that was asked for.
inline fs::path range_file(fs::path const& shelf, std::string const& family) {
  return shelf / "ranges" / (file_name_for(family) + ".json");
}

/// Where a range waits that another has replaced as `current`.
inline fs::path earlier_range_file(fs::path const& current, std::string const& request) {
  return current.parent_path() / "earlier" / current.stem() / (file_name_for(request) + ".json");
}

/// A damaged file is an error, so that it is neither overwritten nor left out.
inline range_record read_range(fs::path const& path) {
  try {
    auto range = range_format.load<range_record>(path);
    auto const is_sound = [&](range_shape const& shape) {
      auto const is_cost = [&](auto cost) { return !cost || *cost >= shape.best; };
      return shape.costs.size() == range.configs.size() && shape.weight > 0 && shape.best > 0 &&
             std::all_of(shape.costs.begin(), shape.costs.end(), is_cost);
    };
    if (range.configs.empty() || !std::all_of(range.shapes.begin(), range.shapes.end(), is_sound))
      throw error(path.string() + " is damaged: its costs do not fit its configs");
    return range;
  } catch (other_version const&) {
    throw;
  } catch (error const& damage) {
    throw error(fmt::format("{}\nRemove it, and tune that range again.", damage.what()));
  }
}

inline std::vector<range_record> read_ranges(fs::path const& shelf) {
  std::vector<range_record> ranges;
  for (auto const& path : files_in(shelf / "ranges", {".json"})) ranges.push_back(read_range(path));
  return ranges;
}

}  // namespace tourney::detail
