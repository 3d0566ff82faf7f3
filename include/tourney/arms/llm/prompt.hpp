#pragma once

#include <span>
#include <string>

#include "tourney/arms/llm/provider.hpp"
#include "tourney/search/retriever.hpp"
#include "tourney/search/run.hpp"
#include "tourney/support/entry.hpp"

namespace tourney::detail {

/// Asks for `wanted` configs. Recorded replies are found by the prompt's hash, so it depends on the
/// arguments alone. Neighbours add one section, and so do the `results` that later rounds show.
/// That one takes at most `room` bytes, and leaves out the slowest results if it must.
TOURNEY_ENTRY model_request write_request(workload const& subject, retrieval const& found,
                                          int wanted, std::span<attempt const> results = {},
                                          std::size_t room = std::string::npos);

/// The room for the results of so many attempts.
TOURNEY_ENTRY std::size_t room_for_results(search_space const& space, int attempts);

/// Changes whenever the wording of any section does.
TOURNEY_ENTRY std::string prompt_template_hash();

}  // namespace tourney::detail

#ifndef TOURNEY_PRECOMPILED
#include "tourney/arms/llm/prompt.ipp"
#endif
