#pragma once

// Slow to compile: include it from .ipp files only.

#include <optional>
#include <string>
#include <vector>

#include "tourney/measure/device.hpp"
#include "tourney/search/json.hpp"

BOOST_HANA_ADAPT_STRUCT(tourney::detail::device_info, model, sm, toolkit);
BOOST_HANA_ADAPT_STRUCT(tourney::detail::accuracy, relative_l2, worst);
BOOST_HANA_ADAPT_STRUCT(tourney::detail::sabotage, mistake, caught);

namespace tourney::detail {

// clang-format off
/// One line from a driver to its worker.
struct worker_request {
  BOOST_HANA_DEFINE_STRUCT(worker_request,
    (std::string, verb),
    (std::string, text),  // A workload's id, or a folder.
    (std::vector<std::vector<level>>, configs),
    (std::string, objective),
    (std::optional<double>, best_us));
};

struct worker_reply {
  BOOST_HANA_DEFINE_STRUCT(worker_reply,
    (json, answer),
    (std::optional<measurement>, failure),
    (bool, spoiled));  // The worker is unfit for the next candidate.
};
// clang-format on

}  // namespace tourney::detail
