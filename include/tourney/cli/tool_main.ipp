#pragma once

#include "tourney/cli/analyze.hpp"
#include "tourney/cli/ask.hpp"
#include "tourney/cli/corpus.hpp"
#include "tourney/cli/program.hpp"
#include "tourney/cli/replay.hpp"
#include "tourney/cli/shards.hpp"
#include "tourney/cli/tool_main.hpp"

namespace tourney::detail {

TOURNEY_ENTRY int tool_main(std::vector<any_arm> const& known, int argc, char const* const* argv) {
  CLI::App app("Replays, analyses and joins tuning studies. Needs no GPU.");
  add_replay_command(app, known);
  add_analyze_command(app);
  add_ask_command(app);
  add_corpus_command(app);
  add_status_command(app);
  add_merge_command(app);
  return run_program(app, argc, argv);
}

}  // namespace tourney::detail
