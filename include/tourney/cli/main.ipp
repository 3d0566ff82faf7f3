#pragma once

#include <fmt/format.h>
#include <CLI/CLI.hpp>

#include <csignal>

#include "tourney/cli/analyze.hpp"
#include "tourney/cli/ask.hpp"
#include "tourney/cli/bench.hpp"
#include "tourney/cli/check.hpp"
#include "tourney/cli/compile.hpp"
#include "tourney/cli/corpus.hpp"
#include "tourney/cli/dump.hpp"
#include "tourney/cli/export.hpp"
#include "tourney/cli/list.hpp"
#include "tourney/cli/main.hpp"
#include "tourney/cli/run.hpp"
#include "tourney/cli/shards.hpp"
#include "tourney/cli/sweep.hpp"
#include "tourney/cli/t1_files.hpp"
#include "tourney/cli/tune.hpp"
#include "tourney/compile/nvrtc_child.hpp"
#include "tourney/version.hpp"

namespace tourney::detail {

struct command {
  char const* name;
  char const* help;
  bool needs_kernels;
  void (*define)(CLI::App& command, study_definition const& study);
  char const* t1_example = nullptr;  ///< Its flags, if it can take its kernels from T1 files.
};

/// Every program has all of these, but for those that need kernels if it can get none.
inline constexpr command commands[] = {
    {"list", "Show the arms, knobs and workloads", false, define_list},
    {"space", "Count the valid configs of a T1 file", false, define_space},
    {"tune", "Find the best config for each shape", true, define_tune, "--attempts 100"},
    {"export", "Write the tuned configs as a dispatch header", true, define_export},
    {"run", "Run or resume the campaign, then analyse it", true, define_run,
     "--arms random,auto --out results/blur"},
    {"replay", "Run a campaign on recorded landscapes", false, define_replay},
    {"analyze", "Write a study's tables and report.html", false, define_analyze},
    {"prompts", "Write a campaign's first-round prompts", false, define_prompts},
    {"ask", "Send exported prompts to a language model", false, define_ask},
    {"corpus", "Build, sign and query a corpus of past results", false, define_corpus},
    {"status", "Show how far a campaign has come", false, define_status},
    {"merge", "Join a campaign's shards, and analyse it", false, define_merge},
    {"compile", "Fill the compile cache, without a GPU", true, define_compile,
     "--variants 100 --arch sm_90"},
    {"sweep", "Measure every config, and record landscapes", true, define_sweep,
     "--out results/landscapes"},
    {"bench", "Time each best config beside its peer", true, define_bench},
    {"check", "Check configs without timing them, and prove the check on broken results", true,
     define_check, "--configs 20"},
    {"dump", "Save inputs and outputs as .npy files", true, define_dump, "--out results/dump"}};

TOURNEY_ENTRY int run_program(study_definition const& given, int argc, char const* const* argv) {
  if (is_nvrtc_child(argc, argv)) return run_nvrtc_child(argc, argv);
  study_definition study = given;
  if (study.make_device && is_worker(argc, argv)) return serve_driver(study.make_device);
  bool const has_kernels = !study.families.empty();
  CLI::App app(has_kernels
                   ? "A tourney study: tunes GPU kernels, and compares the ways to tune them."
                   : "Tunes the kernels of T1 files. Replays, analyses and joins tuning studies.");
  app.set_version_flag("--version", "tourney " TOURNEY_VERSION);
  app.require_subcommand(0, 1);
  for (auto const& entry : commands) {
    bool const lacks_kernels = entry.needs_kernels && !has_kernels;
    if (lacks_kernels && entry.t1_example == nullptr) continue;
    CLI::App& added = *app.add_subcommand(entry.name, entry.help);
    entry.define(added, study);
    if (lacks_kernels) take_t1_files(added, study, entry.t1_example);
  }
  std::signal(SIGXFSZ, SIG_IGN);  // A file size limit becomes an error that names the file.
  try {
    app.parse(argc, argv);
    if (app.get_subcommands().empty()) {
      fmt::print(stderr, "{}", app.help());
      return 2;
    }
    if (std::fflush(stdout) != 0) throw_errno("cannot write the results");
    return 0;
  } catch (CLI::ParseError const& mistake) {
    return app.exit(mistake) == 0 ? 0 : 2;
  } catch (std::exception const& failure) {
    std::fflush(stdout);
    fmt::print(stderr, "error: {}\n", failure.what());
    return 1;
  }
}

}  // namespace tourney::detail
