#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "tourney/arms/llm/model_desk.hpp"
#include "tourney/retrieval/corpus_options.hpp"
#include "tourney/study/venues.hpp"

namespace tourney::detail {

/// That of the first repetition. Each further one takes the next number.
inline constexpr std::uint64_t usual_seed = 1000;

/// What arms may draw on, as the command line says.
struct resource_options {
  corpus_options corpus{};
  model_options models{};
  std::vector<fs::path> priors{};
};

/// An arm that has been set up.
struct entrant {
  std::string name;
  std::uint64_t salt = 0;
  std::function<void(run&)> search;
};

struct lineup {
  std::vector<entrant> entrants;
  std::map<std::string, std::string> controls;  ///< The arms' settings, and users' code.
  std::shared_ptr<model_desk> desk;
  std::shared_ptr<corpus const> past;
  std::shared_ptr<prior> given_prior;  ///< If there is one, it is `past` too.
  std::vector<std::function<void(workload const&, int repetition)>> preflight;

  /// Has the arms say what these runs will need. It throws if that cannot be had.
  TOURNEY_ENTRY void expect(std::vector<venue> const& venues, int repetitions) const;
};

/// Sets the arms up. One that needs more attempts than the budget has is refused.
TOURNEY_ENTRY lineup enter_arms(std::vector<any_arm> const& chosen, budget limits,
                                resource_options const& resources);

}  // namespace tourney::detail

#ifndef TOURNEY_PRECOMPILED
#include "tourney/study/lineup.ipp"
#endif
