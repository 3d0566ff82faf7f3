#pragma once

// Slow to compile: include it from .ipp files only.

#include <algorithm>
#include <string>

#include "tourney/measure/worker_link.hpp"
#include "tourney/support/files.hpp"

#include <sys/mman.h>

namespace tourney::detail {

inline constexpr char const* sanitizer = "compute-sanitizer";

inline void require_sanitizer() {
  try {
    child_process probe({.command = {sanitizer, "--version"}, .link_is_output = true});
    probe.link().receive_all(60, mebibyte);
    if (probe.wait(60).value_or(child_end{1}).ok()) return;
  } catch (error const&) {  // It is not on the PATH.
  }
  throw error(
      "--sanitize needs compute-sanitizer on the PATH; it is in the CUDA toolkit's bin folder");
}

/// Launches a config once, in a fresh worker under one of the sanitizer's tools.
inline void sanitize(worker_options options, char const* tool, workload const& subject, config id) {
  constexpr int found_status = 66;
  descriptor const log(::memfd_create("sanitizer", MFD_CLOEXEC));
  std::string const log_path = fmt::format("/proc/{}/fd/{}", ::getpid(), log.get());
  auto& command = options.program.command;
  command[0] = fs::canonical(command[0]);
  command.insert(command.begin(),
                 {sanitizer, "--tool", tool, "--log-file", log_path, "--print-limit", "1",
                  "--report-api-errors", "no", "--show-backtrace", "no", "--error-exitcode",
                  std::to_string(found_status)});
  options.open_seconds *= 10;  // The reference runs under it too.
  worker_link worker(options);
  auto const finding = [&] {
    std::string text = read_file(log_path);
    text.erase(0, text.find('\n') + 1);  // Its banner.
    std::erase(text, '=');
    std::replace(text.begin(), text.end(), '\n', ' ');
    text.erase(
        std::unique(text.begin(), text.end(), [](char a, char b) { return a == ' ' && b == ' '; }),
        text.end());
    return fmt::format("{} found:{:.300}", tool, text);
  };

  worker.open(subject, {.seed = 1, .guarded = false});
  try {
    worker.ask<accuracy>(worker.request("check"), subject, {&id, 1}, options.open_seconds);
  } catch (candidate_failure const& cause) {
    throw candidate_failure(outcome::wrong, fmt::format("{} ({})", finding(), cause.what()));
  }
  child_end const end = worker.dismiss(options.open_seconds);
  if (end.status == found_status) throw candidate_failure(outcome::wrong, finding());
  if (!end.ok()) throw error(fmt::format("{} {}; {}", sanitizer, end.text(), finding()));
}

}  // namespace tourney::detail
