#pragma once

#include "tourney/cli/bench.hpp"
#include "tourney/cli/check.hpp"
#include "tourney/cli/dump.hpp"
#include "tourney/cli/export.hpp"
#include "tourney/cli/list.hpp"
#include "tourney/cli/program.hpp"
#include "tourney/cli/run.hpp"
#include "tourney/cli/study_main.hpp"
#include "tourney/cli/sweep.hpp"
#include "tourney/cli/tune.hpp"

namespace tourney::detail {

TOURNEY_ENTRY int study_main(study_definition const& study, int argc, char const* const* argv) {
  if (is_worker(argc, argv)) return serve_driver(study.make_device);
  CLI::App app("A tourney study: tunes GPU kernels, and compares the ways to tune them.");
  add_list_command(app, study);
  add_tune_command(app, study);
  add_export_command(app, study);
  add_run_command(app, study);
  add_prompts_command(app, study);
  add_sweep_command(app, study);
  add_bench_command(app, study);
  add_check_command(app, study);
  add_dump_command(app, study);
  return run_program(app, argc, argv);
}

}  // namespace tourney::detail
