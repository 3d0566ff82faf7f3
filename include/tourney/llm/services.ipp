#pragma once

#include "tourney/llm/services.hpp"
#include "tourney/support/error.hpp"

namespace tourney::detail {

TOURNEY_ENTRY any_provider connect_service(service const& declared, model_options const& options) {
  auto const name = (options.provider.empty() ? std::string(declared.provider) : options.provider) +
                    "/" + (options.model.empty() ? std::string(declared.model) : options.model);
  return {name, [] { throw error("this build has no HTTP client"); }, {}};
}

}  // namespace tourney::detail
