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
TOURNEY_ENTRY model_request write_request(workload const& subject, retrieval const& found,
                                          int wanted, std::span<attempt const> results = {});

/// Changes whenever the wording of any section does.
TOURNEY_ENTRY std::string prompt_template_hash();

}  // namespace tourney::detail

#ifndef TOURNEY_PRECOMPILED
#include "tourney/arms/llm/prompt.ipp"
#endif
