#pragma once

// The `tourney` command with its GPU side.

#include "tourney/t1/binding.cuh"
#include "tourney/tourney.cuh"

namespace tourney {

/// Lets a `tool_main` run the kernels of T1 files.
struct t1_on_gpu {
  /// These two are for the engine; not a stable interface.
  static constexpr bool is_device = true;

  static void equip(detail::study_definition& tool) {
    gpu::equip(tool, [](std::string const& /*id*/, std::string const& brief,
                        detail::problem& data) { return detail::t1::bind_file(brief, data); });
  }
};

}  // namespace tourney
