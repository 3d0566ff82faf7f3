#pragma once

// Slow to compile: include it from .ipp files only.

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "tourney/records/history.hpp"
#include "tourney/retrieval/gpu_family.hpp"
#include "tourney/retrieval/mapping.hpp"
#include "tourney/retrieval/shapes.hpp"
#include "tourney/retrieval/transfer.hpp"

namespace tourney::detail {

/// What each knob and value of a past workload is in the space that asks. Knobs pair by name.
class knob_pairing {
 public:
  knob_pairing(search_space const& mine, search_space const& theirs)
      : mine_(mine), theirs_(theirs) {
    auto const& others = theirs.knobs();
    for (auto const& knob : mine.knobs()) {
      auto const same = std::find_if(others.begin(), others.end(),
                                     [&](auto const& other) { return other.name == knob.name; });
      if (same != others.end())
        pairs_.push_back(
            {std::size_t(&knob - mine.knobs().data()), std::size_t(same - others.begin())});
    }
  }

  /// A config says little unless it sets at least half of the knobs that have a choice.
  [[nodiscard]] bool related() const {
    auto const varies = [](knob_info const& knob) { return knob.values.size() > 1; };
    auto const shared = std::count_if(pairs_.begin(), pairs_.end(),
                                      [&](pair one) { return varies(mine_.knobs()[one.mine]); });
    return shared > 0 &&
           2 * shared >= std::count_if(mine_.knobs().begin(), mine_.knobs().end(), varies);
  }

  /// The share of all their knobs that both have.
  [[nodiscard]] double overlap() const {
    return double(pairs_.size()) /
           double(mine_.knobs().size() + theirs_.knobs().size() - pairs_.size());
  }

  /// A number that is missing here becomes the nearest, and a result with a missing name is left
  /// out. A knob that the past lacks takes its default.
  void translate(std::span<observation const> verdicts, transfer_source& source) const {
    auto const usual = mine_.levels(mine_.default_config().value_or(0));
    for (std::size_t knob = 0; knob < usual.size(); ++knob) source.lacked_knobs.push_back(knob);
    std::vector<std::vector<std::optional<level>>> levels;
    for (auto const& [mine, theirs] : pairs_) {
      std::erase(source.lacked_knobs, mine);
      levels.emplace_back();
      for (auto const& value : theirs_.knobs()[theirs].values)
        levels.back().push_back(level_for(mine_.knobs()[mine], value));
    }
    for (auto const& [id, result, fresh] : verdicts) {
      past_point made{{usual.begin(), usual.end()}, result.ok() ? result.us : HUGE_VAL};
      std::size_t at = 0;
      for (; at < pairs_.size(); ++at) {
        auto const [mine, theirs] = pairs_[at];
        auto const found = levels[at][theirs_.levels(id)[theirs]];
        if (!found) break;
        made.levels[mine] = *found;
        made.mapped |= !is_same(mine_.knobs()[mine].values[*found], theirs_.value(id, theirs));
      }
      if (at == pairs_.size()) source.results.push_back(std::move(made));
    }
  }

 private:
  struct pair {
    std::size_t mine = 0;
    std::size_t theirs = 0;
  };

  static bool is_name(knob_value const& value) { return value.is == knob_value::kind::name; }

  static bool is_same(knob_value const& a, knob_value const& b) {
    return is_name(a) || is_name(b) ? a.text == b.text : a.number == b.number;
  }

  static std::optional<level> level_for(knob_info const& knob, knob_value const& value) {
    auto const& all = knob.values;
    auto const same =
        std::find_if(all.begin(), all.end(), [&](auto const& one) { return is_same(one, value); });
    if (same != all.end()) return static_cast<level>(same - all.begin());
    if (is_name(value) || std::any_of(all.begin(), all.end(), is_name)) return std::nullopt;
    return nearest_level(knob, value.number);
  }

  search_space const& mine_;
  search_space const& theirs_;
  std::vector<pair> pairs_;
};

inline shape_pairing::gap gap_between(workload const& mine, workload const& theirs) {
  if (mine.shape.empty() || theirs.shape.empty()) return {};
  std::array<std::vector<std::string>, 2> names;
  std::array<std::vector<std::int64_t>, 2> logs;
  for (std::size_t side = 0; side < 2; ++side) {
    for (auto const& [name, extent] : (side == 0 ? mine : theirs).shape) {
      names[side].push_back(name);
      logs[side].push_back(log_extent(extent));
    }
  }
  return shape_pairing(names[0], names[1]).compare(logs[0].data(), logs[1].data());
}

/// Whether a past workload may be the one under test, on its own GPU. Where a file names no GPU,
/// only its id can tell. Outside a study, another version of the kernel is another workload.
inline bool may_be_the_same(workload const& mine, workload const& theirs, bool in_study) {
  if (!gap_between(mine, theirs).alike) return false;
  auto const differ = [](std::string const& a, std::string const& b) {
    return !a.empty() && !b.empty() && a != b;
  };
  if (!in_study && (differ(mine.source, theirs.source) || differ(mine.types, theirs.types) ||
                    knob_pairing(mine.space, theirs.space).overlap() < 1)) {
    return false;
  }
  if (mine.gpu.empty() || theirs.gpu.empty()) return mine.id == theirs.id;
  return spaced_gpu_name(mine.gpu) == spaced_gpu_name(theirs.gpu);
}

/// From 0 to 1, by all but its values. T4 results name no family, and take their id for one.
inline double affinity_of(workload const& mine, workload const& theirs) {
  bool const renamed =
      mine.family != theirs.family && mine.family != mine.id && theirs.family != theirs.id;
  double const doublings = static_cast<double>(gap_between(mine, theirs).distance) / log_unit;
  return std::pow(knob_pairing(mine.space, theirs.space).overlap(), 4) * (renamed ? 0.25 : 1) *
         affinity_across(doublings);
}

}  // namespace tourney::detail
