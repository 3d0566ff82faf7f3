#pragma once

#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "tourney/search/search_space.hpp"
#include "tourney/support/entry.hpp"

namespace tourney::detail {

struct proposals {
  /// In the reply's order, each a config or the reason why it is none.
  std::vector<std::variant<config, std::string>> entries{};
  int valid = 0;
  bool cut_off = false;  ///< The text ends inside a config.
};

/// The first `wanted` complete configs in a model's text, which may be wrapped in prose or cut
/// short. Of several lists, the one with the most valid configs counts, and of those the last.
TOURNEY_ENTRY proposals read_proposals(search_space const& space, std::string_view text,
                                       int wanted);

}  // namespace tourney::detail

#ifndef TOURNEY_PRECOMPILED
#include "tourney/arms/llm/proposals.ipp"
#endif
