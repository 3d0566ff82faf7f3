#pragma once

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <csignal>
#include <cstdio>
#include <exception>

#include "tourney/support/descriptor.hpp"
#include "tourney/version.hpp"

namespace tourney::detail {

/// Runs the one subcommand that the arguments name, and gives the exit status.
inline int run_program(CLI::App& app, int argc, char const* const* argv) {
  app.set_version_flag("--version", "tourney " TOURNEY_VERSION);
  app.require_subcommand(0, 1);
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
