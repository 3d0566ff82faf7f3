#pragma once

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>

#include <csignal>
#include <string>
#include <vector>

#include "helpers/temporary_folder.hpp"
#include "tourney/support/files.hpp"
#include "tourney/support/child_process.hpp"

namespace testing {

struct finished_command {
  int status = 0;  ///< 128 plus the signal, if one ended it.
  std::string out;
  std::string err;
};

/// A program run as a user would run it, with its output captured.
class command {
 public:
  explicit command(std::vector<std::string> words) {
    auto const arguments = tourney::detail::pointers_to(words);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, 1, (logs_ / "out").c_str(), O_WRONLY | O_CREAT,
                                     0600);
    posix_spawn_file_actions_addopen(&actions, 2, (logs_ / "err").c_str(), O_WRONLY | O_CREAT,
                                     0600);
    // A shell starts background jobs with SIGINT ignored, and children would inherit that.
    sigset_t interrupt;
    sigemptyset(&interrupt);
    sigaddset(&interrupt, SIGINT);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigdefault(&attributes, &interrupt);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF);
    errno = ::posix_spawnp(&id_, arguments[0], &actions, &attributes, arguments.data(), environ);
    if (errno != 0) tourney::detail::throw_errno("cannot start " + words[0]);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
  }

  [[nodiscard]] pid_t id() const { return id_; }

  finished_command wait() {
    int status = 0;
    ::waitpid(id_, &status, 0);
    return {WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status),
            tourney::detail::read_file(logs_ / "out"), tourney::detail::read_file(logs_ / "err")};
  }

  finished_command end_with(int signal) {
    ::kill(id_, signal);
    return wait();
  }

 private:
  temporary_folder logs_;
  pid_t id_ = 0;
};

inline finished_command run_command(std::vector<std::string> words) {
  return command(std::move(words)).wait();
}

/// The path of one of this build's programs.
inline std::string program(std::string const& name) {
  return std::filesystem::read_symlink("/proc/self/exe").parent_path() / name;
}

inline std::vector<std::string> with(std::vector<std::string> words,
                                     std::vector<std::string> const& more) {
  words.insert(words.end(), more.begin(), more.end());
  return words;
}

}  // namespace testing
