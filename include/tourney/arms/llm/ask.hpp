#pragma once

#include <functional>
#include <string>

#include "tourney/arms/llm/model_options.hpp"
#include "tourney/support/entry.hpp"
#include "tourney/support/files.hpp"

namespace tourney::detail {

struct ask_job {
  fs::path prompts;
  fs::path replies;
  unsigned at_once = 4;
  model_options models{};
  std::function<void(std::string const&)> progress = [](std::string const&) {};
};

/// Asks each exported prompt that has no reply yet, and gives a line that sums up all the replies.
/// A prompt that fails does not stop the others, unless three fail in a row; it throws at the end.
/// A failure that every prompt would meet, such as a refused key, stops them all at once.
TOURNEY_ENTRY std::string ask_prompts(ask_job const& job);

}  // namespace tourney::detail

#ifndef TOURNEY_PRECOMPILED
#include "tourney/arms/llm/ask.ipp"
#endif
