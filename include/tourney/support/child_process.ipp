#pragma once

#include <fcntl.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <algorithm>
#include <csignal>
#include <cstring>
#include <thread>

#include "tourney/support/child_process.hpp"
#include "tourney/support/text.hpp"

namespace tourney::detail {

/// By its name, or since it is a URL with a password.
inline bool may_hold_key(std::string_view variable) {
  auto const name = lower_case(variable.substr(0, variable.find('=')));
  for (char const* word : {"key", "token", "secret", "password", "credential"}) {
    if (name.find(word) != std::string::npos) return true;
  }
  return variable.find('@', variable.find("://")) != std::string_view::npos;
}

/// As `exec` takes them: ending in a null pointer.
inline std::vector<char*> pointers_to(std::vector<std::string>& words) {
  std::vector<char*> pointers(words.size() + 1);
  for (std::size_t at = 0; at < words.size(); ++at) pointers[at] = words[at].data();
  return pointers;
}

TOURNEY_ENTRY std::string child_end::text() const {
  if (signal != 0) return std::string("died: ") + ::strsignal(signal);
  return "exited with status " + std::to_string(status);
}

TOURNEY_ENTRY child_process::child_process(child_options options) : has_group_(!options.trusted) {
  auto& command = options.command;
  std::string const failure = "cannot start " + command.at(0);
  if (options.memory_bytes > 0) {
    auto const kib = std::to_string(options.memory_bytes / 1024);
    command.insert(command.begin(), {"/bin/sh", "-c", "ulimit -v " + kib + " && exec \"$@\"", "-"});
  }
  auto const own = options.variables;
  for (char** variable = environ; *variable != nullptr; ++variable) {
    std::string_view const name(*variable, std::strcspn(*variable, "=") + 1);
    auto const replaces = [&](std::string const& given) { return given.starts_with(name); };
    if (std::any_of(own.begin(), own.end(), replaces)) continue;
    if (options.trusted || !may_hold_key(*variable)) options.variables.emplace_back(*variable);
  }

  int ends[2];
  if (options.link_is_output ? ::pipe2(ends, O_CLOEXEC) != 0
                             : ::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) {
    throw_errno(failure);
  }
  link_ = channel(descriptor(ends[0]));
  descriptor const theirs(ends[1]);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, theirs.get(),
                                   options.link_is_output ? STDOUT_FILENO : channel::child_end);
  sigset_t all_signals;  // Those that we ignore would stay ignored.
  sigfillset(&all_signals);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigdefault(&attributes, &all_signals);
  posix_spawnattr_setflags(&attributes,
                           POSIX_SPAWN_SETSIGDEF | (has_group_ ? POSIX_SPAWN_SETSID : 0));
  int const cause =
      ::posix_spawnp(&id_, command[0].c_str(), &actions, &attributes, pointers_to(command).data(),
                     pointers_to(options.variables).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  errno = cause;
  if (cause != 0) throw_errno(failure);
}

TOURNEY_ENTRY std::optional<child_end> child_process::wait(double seconds) {
  for (stopwatch const waited; !end_;) {
    siginfo_t state{};  // It is left unreaped, so that its id still names its group.
    if (::waitid(P_PID, id_, &state, WEXITED | WNOHANG | WNOWAIT) != 0 || state.si_pid != 0) break;
    if (waited.seconds() >= seconds) return std::nullopt;
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  return stop();
}

TOURNEY_ENTRY child_end child_process::stop() {
  if (end_) return *end_;
  ::kill(has_group_ ? -id_ : id_, SIGKILL);
  int status = 0;
  while (::waitpid(id_, &status, 0) < 0 && errno == EINTR) {
  }
  return end_.emplace(WIFSIGNALED(status) ? child_end{.signal = WTERMSIG(status)}
                                          : child_end{.status = WEXITSTATUS(status)});
}

}  // namespace tourney::detail
