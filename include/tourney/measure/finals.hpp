#pragma once

#include <algorithm>
#include <chrono>
#include <iterator>
#include <set>
#include <span>
#include <thread>
#include <vector>

#include "tourney/measure/station.hpp"
#include "tourney/records/history.hpp"

namespace tourney::detail {

struct scrutiny {
  /// Sustained work drives a GPU to its power limit, which lowers its clocks for a while.
  bool rested = false;
};

inline void let_gpu_rest() { std::this_thread::sleep_for(std::chrono::milliseconds(250)); }

struct standings {
  std::vector<observation> all;  ///< Each config once, in the order entered.

  /// The config must have been entered.
  [[nodiscard]] measurement const& of(config id) const {
    auto const is_it = [&](observation const& one) { return one.id == id; };
    return std::find_if(all.begin(), all.end(), is_it)->result;
  }

  /// Those that passed, fastest first.
  [[nodiscard]] std::vector<observation> ranked() const { return fastest_first(all); }
};

/// The least of many noisy times is a lucky one. So whatever is to be chosen or reported is checked
/// again here, and timed on fresh samples beside its rivals. A config that is entered twice gets
/// one result, so that noise cannot tell it from itself.
inline standings finals(station const& where, workload const& subject,
                        std::span<config const> entered, scrutiny const& care = {}) {
  std::vector<config> ids;
  std::set<config> seen;
  std::copy_if(entered.begin(), entered.end(), std::back_inserter(ids),
               [&](config id) { return seen.insert(id).second; });
  standings result;
  if (ids.empty()) return result;
  where.measurer->open(subject);
  if (care.rested) let_gpu_rest();
  auto fresh = where.measurer->compare(subject, ids);
  if (fresh.size() != ids.size())
    throw error("an evaluator's compare must give one result a config");
  for (std::size_t at = 0; at < ids.size(); ++at) {
    result.all.push_back({ids[at], std::move(fresh[at]), true});
  }
  return result;
}

}  // namespace tourney::detail
