#pragma once

#include "tourney/arms/llm/model_options.hpp"
#include "tourney/arms/llm/provider.hpp"
#include "tourney/support/entry.hpp"

namespace tourney::detail {

/// The client of a built-in provider, after the options' overrides. It needs no key until it is
/// asked whether it is ready.
TOURNEY_ENTRY any_provider connect_service(service const& declared, model_options const& options);

}  // namespace tourney::detail

#ifndef TOURNEY_PRECOMPILED
#include "tourney/arms/llm/services.ipp"
#endif
