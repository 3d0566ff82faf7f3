#pragma once

// Slow to compile: include it from .ipp files only.

#include "tourney/search/measurement.hpp"
#include "tourney/support/json.hpp"

namespace tourney::detail {

inline outcome read_outcome(json const& name) {
  auto const status = outcome_named(name.get_ref<std::string const&>());
  if (!status) throw error(fmt::format("{:.80} is not an outcome", to_text(name)));
  return *status;
}

inline json measurement_json(measurement const& result) {
  return {{"outcome", name_of(result.status)},   {"us", result.us},
          {"samples", result.samples},           {"spread", result.spread},
          {"cost_seconds", result.cost_seconds}, {"message", result.message}};
}

inline measurement read_measurement(json const& object) {
  return {read_outcome(object.at("outcome")),
          object.at("us"),
          object.at("samples"),
          object.at("spread"),
          object.at("cost_seconds"),
          object.at("message")};
}

}  // namespace tourney::detail
