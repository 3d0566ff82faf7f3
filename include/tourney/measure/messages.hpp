#pragma once

// Slow to compile: include it from .ipp files only.

#include <optional>
#include <string>
#include <vector>

#include "tourney/measure/device.hpp"
#include "tourney/search/json.hpp"

BOOST_HANA_ADAPT_STRUCT(tourney::detail::device_info, model, sm, toolkit, multiprocessors);
BOOST_HANA_ADAPT_STRUCT(tourney::detail::input_set, seed, hard_input, guard_poison, guarded);
BOOST_HANA_ADAPT_STRUCT(tourney::detail::opened_workload, peer, hard_inputs);
BOOST_HANA_ADAPT_STRUCT(tourney::detail::variant_address, module, entry);
BOOST_HANA_ADAPT_STRUCT(tourney::detail::accuracy, relative_l2, worst);
BOOST_HANA_ADAPT_STRUCT(tourney::detail::sabotage, mistake, caught);

namespace tourney::detail {

// clang-format off
/// One line from a driver to its worker.
struct worker_request {
  BOOST_HANA_DEFINE_STRUCT(worker_request,
    (std::string, verb),
    (std::string, text),  // A workload's id, a folder, or the file of a module.
    (std::vector<std::vector<level>>, configs),
    (std::vector<variant_address>, variants),  // One for each config.
    (std::string, objective),
    (std::optional<double>, best_us),
    (input_set, inputs),
    (int, launches),
    (double, patience_seconds));  // With a GPU that another process uses.
};

/// A long request is answered by any number of lines with `working_on`, and then one without.
/// If the worker must wait for the GPU, it says `awaits_turn` before those, and sends at least one.
struct worker_reply {
  BOOST_HANA_DEFINE_STRUCT(worker_reply,
    (bool, awaits_turn),
    (std::optional<int>, working_on),  // A position in `configs`, or -1 for all of them.
    (json, answer),
    (std::optional<measurement>, failure),
    (bool, spoiled),  // The worker is unfit for the next candidate.
    (bool, gpu_is_shared));
};
// clang-format on

}  // namespace tourney::detail
