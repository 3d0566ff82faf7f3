#pragma once

#include <compare>
#include <map>
#include <optional>
#include <string>

#include "tourney/arms/llm/provider.hpp"

namespace tourney::detail {

/// One request of one run.
struct question {
  std::string provider;  ///< Who is asked, as in "anthropic/claude-opus-4-8".
  std::string workload;
  std::string family;
  int repetition = 1;
  model_request request;
  int round = 0;
  /// Names the run and its round, in any sitting. The prompt of a later round does not, since it
  /// quotes timings.
  std::string turn{};
};

/// Arms that put the same prompt to the same provider in one repetition share the reply.
struct reply_key {
  std::string prompt_hash;
  int repetition = 1;
  std::string provider;
  std::string settings{};  ///< Empty if the reply's line states none.
  // NOLINTNEXTLINE(modernize-use-nullptr): clang-tidy 14 misreads the defaulted comparison.
  auto operator<=>(reply_key const&) const = default;
};

struct kept_reply : model_reply {
  std::string turn{};  ///< Of a later round only.
};

using reply_map = std::map<reply_key, kept_reply>;

/// What all sittings have paid for one turn of a run.
struct turn_cost {
  std::optional<model_reply> reply{};  ///< Of a later round only.
  int unanswered = 0;                  ///< Tries that may have been billed, and gave no reply.
};

}  // namespace tourney::detail
