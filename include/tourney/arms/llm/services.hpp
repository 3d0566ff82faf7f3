#pragma once

#include <set>
#include <string>

#include "tourney/arms/llm/model_options.hpp"
#include "tourney/arms/llm/provider.hpp"
#include "tourney/search/run.hpp"
#include "tourney/support/entry.hpp"

namespace tourney::detail {

/// A failure that every later request would meet too, such as a refused key. It is no arm's fault.
struct provider_lost : campaign_stopped {
  using campaign_stopped::campaign_stopped;
};

/// As in "anthropic/claude-opus-4-8", after the options' overrides.
TOURNEY_ENTRY std::string service_name(service const& declared, model_options const& options);

/// The client of the built-in provider that has this name, among `all` those that are asked. It
/// needs no key until it is asked whether it is ready.
TOURNEY_ENTRY any_provider connect_service(std::string const& name, model_options const& options,
                                           std::set<std::string> const& all = {});

}  // namespace tourney::detail

#ifndef TOURNEY_PRECOMPILED
#include "tourney/arms/llm/services.ipp"
#endif
