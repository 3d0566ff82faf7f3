#pragma once

#include <compare>
#include <map>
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
};

/// Arms that put the same prompt to the same provider in one repetition share the reply.
struct reply_key {
  std::string prompt_hash;
  int repetition = 1;
  std::string provider;
  // NOLINTNEXTLINE(modernize-use-nullptr): clang-tidy 14 misreads the defaulted comparison.
  auto operator<=>(reply_key const&) const = default;
};

using reply_map = std::map<reply_key, model_reply>;

}  // namespace tourney::detail
