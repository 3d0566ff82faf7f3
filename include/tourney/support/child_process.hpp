#pragma once

#include <spawn.h>
#include <sys/wait.h>

#include <csignal>
#include <cstring>
#include <string>
#include <utility>
#include <vector>

#include "tourney/support/channel.hpp"

namespace tourney::detail {

/// As `exec` takes them: ending in a null pointer.
inline std::vector<char*> pointers_to(std::vector<std::string>& words) {
  std::vector<char*> pointers(words.size() + 1);
  for (std::size_t at = 0; at < words.size(); ++at) pointers[at] = words[at].data();
  return pointers;
}

/// A child process with a channel to it. It does not outlive this object.
class worker_process {
 public:
  worker_process(std::vector<std::string> command, std::vector<std::string> variables) {
    int ends[2];
    if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) {
      throw_errno("cannot start a worker");
    }
    link_ = channel(descriptor(ends[0]));
    descriptor const theirs(ends[1]);

    for (char** variable = environ; *variable != nullptr; ++variable)
      variables.emplace_back(*variable);
    auto const arguments = pointers_to(command);
    auto const environment = pointers_to(variables);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, theirs.get(), channel::worker_end);
    // A kernel's printf must not end up among the results.
    posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
    int const failure =
        ::posix_spawn(&id_, arguments[0], &actions, nullptr, arguments.data(), environment.data());
    posix_spawn_file_actions_destroy(&actions);
    if (failure != 0) {
      errno = failure;
      throw_errno("cannot start the worker " + command[0]);
    }
  }
  worker_process(worker_process const&) = delete;
  worker_process& operator=(worker_process const&) = delete;
  ~worker_process() { stop(); }

  channel& link() { return link_; }

  /// Kills it, and says how it ended. Once this returns, its GPU work has stopped too.
  std::string stop() {
    if (id_ == 0) return "was stopped";
    ::kill(id_, SIGKILL);
    int status = 0;
    while (::waitpid(id_, &status, 0) < 0 && errno == EINTR) {
    }
    id_ = 0;
    if (WIFSIGNALED(status)) return std::string("died: ") + ::strsignal(WTERMSIG(status));
    return "exited with status " + std::to_string(WEXITSTATUS(status));
  }

 private:
  pid_t id_ = 0;
  channel link_;
};

}  // namespace tourney::detail
