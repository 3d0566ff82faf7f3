#pragma once

#include <cmath>
#include <csignal>
#include <string>
#include <vector>

#include "helpers/temporary_folder.hpp"
#include "tourney/support/child_process.hpp"
#include "tourney/support/files.hpp"

namespace testing {

struct finished_command {
  int status = 0;  ///< 128 plus the signal, if one ended it.
  std::string out;
  std::string err;
};

/// A program run as a user would run it, with its output captured.
class command {
 public:
  explicit command(std::vector<std::string> const& words) : child_(redirected(words)) {}

  finished_command wait() {
    auto const end = child_.wait(HUGE_VAL).value();
    return {end.signal != 0 ? 128 + end.signal : end.status,
            tourney::detail::read_file(logs_ / "out"), tourney::detail::read_file(logs_ / "err")};
  }

  finished_command end_with(int signal) {
    ::kill(child_.id(), signal);
    return wait();
  }

 private:
  [[nodiscard]] tourney::detail::child_options redirected(std::vector<std::string> words) const {
    tourney::detail::publish(logs_ / "out", "", tourney::detail::durability::cached);
    tourney::detail::publish(logs_ / "err", "", tourney::detail::durability::cached);
    words.insert(words.begin(), {"sh", "-c", R"(exec "$@" >"$0/out" 2>"$0/err")", logs_.path()});
    return {words};
  }

  temporary_folder logs_;
  tourney::detail::child_process child_;
};

inline finished_command run_command(std::vector<std::string> const& words) {
  return command(words).wait();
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
