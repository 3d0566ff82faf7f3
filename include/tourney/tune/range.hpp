#pragma once

#include <cstddef>
#include <string>

#include "tourney/tune/tune.hpp"

namespace tourney::detail {

/// It has bounds or a trace.
struct range_request {
  std::string family{};  ///< May be empty if the study has only one.
  std::string bounds{};
  fs::path trace{};
  int seconds = 60;              ///< For all of it.
  int attempts = 48;             ///< For each shape that is searched.
  std::size_t max_variants = 8;  ///< The default's is among them.
};

struct tuned_range {
  std::string family;
  int searched = 0;
  std::size_t measured = 0;
  std::size_t configs = 0;
  std::size_t variants = 0;
  bool stored = false;  ///< It comes from the store, and nothing was measured.
};

/// Searches a few shapes, times their best configs on many, and stores the few that cover them.
TOURNEY_ENTRY tuned_range tune_range(study_definition const& study, live_options live,
                                     tune_options options, resource_options const& resources,
                                     range_request const& request);

}  // namespace tourney::detail

#ifndef TOURNEY_PRECOMPILED
#include "tourney/tune/range.ipp"
#endif
