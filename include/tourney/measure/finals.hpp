#pragma once

#include <algorithm>
#include <chrono>
#include <iterator>
#include <optional>
#include <set>
#include <span>
#include <thread>
#include <vector>

#include "tourney/measure/station.hpp"
#include "tourney/records/history.hpp"

namespace tourney::detail {

/// Which finalists must also pass all that a winner must.
enum class scrutiny {
  none,    ///< Nothing is crowned yet.
  leader,  ///< The fastest; if that fails, the next, and so on.
  all
};

/// Sustained work drives a GPU to its power limit, which lowers its clocks for a while.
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

/// Why a config that passed as a candidate must not win, if there is a reason. Only a device can
/// tell.
inline std::optional<measurement> fault_in_winner(station const& where, workload const& subject,
                                                  config id) {
  try {
    if (where.tools) where.tools->scrutinise(subject, id);
    return std::nullopt;
  } catch (candidate_failure const& cause) {
    return failure(cause.status, cause.what());
  }
}

/// The least of many noisy times is a lucky one. So whatever is to be chosen or reported is checked
/// again here, and timed on fresh samples beside its rivals. A config that is entered twice gets
/// one result, so that noise cannot tell it from itself.
inline standings finals(station const& where, workload const& subject,
                        std::span<config const> entered, scrutiny care) {
  std::vector<config> ids;
  std::set<config> seen;
  std::copy_if(entered.begin(), entered.end(), std::back_inserter(ids),
               [&](config id) { return seen.insert(id).second; });
  standings result;
  if (ids.empty()) return result;
  where.measurer->open(subject);
  auto fresh = where.measurer->compare(subject, ids);
  if (fresh.size() != ids.size())
    throw error("an evaluator's compare must give one result a config");
  for (std::size_t at = 0; at < ids.size(); ++at) {
    result.all.push_back({ids[at], std::move(fresh[at]), true});
  }
  for (auto const& one : care == scrutiny::none ? std::vector<observation>() : result.ranked()) {
    auto const fault = fault_in_winner(where, subject, one.id);
    if (fault) result.all[std::find(ids.begin(), ids.end(), one.id) - ids.begin()].result = *fault;
    if (!fault && care == scrutiny::leader) break;
  }
  return result;
}

/// Holds finals among the first `count` of `ranked`, and `also`. For each that fails, the next
/// takes its place and they are held again. The standings include all who failed on the way.
inline standings crown(station const& where, workload const& subject,
                       std::vector<observation> ranked, std::size_t count,
                       std::vector<config> also = {}) {
  std::vector<observation> fallen;
  while (true) {
    auto entered = first_configs(ranked, count);
    entered.insert(entered.end(), also.begin(), also.end());
    auto result = finals(where, subject, entered, scrutiny::leader);
    std::size_t const before = fallen.size();
    for (auto const& one : result.all) {
      if (one.result.ok()) continue;
      fallen.push_back(one);
      std::erase(also, one.id);
      std::erase_if(ranked, [&](observation const& other) { return other.id == one.id; });
    }
    if (fallen.size() > before) continue;
    result.all.insert(result.all.end(), fallen.begin(), fallen.end());
    return result;
  }
}

}  // namespace tourney::detail
