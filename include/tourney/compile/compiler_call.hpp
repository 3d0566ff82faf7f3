#pragma once

// Slow to compile: include it from .ipp files only.

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <functional>
#include <optional>
#include <sstream>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "tourney/compile/cache.hpp"
#include "tourney/compile/options.hpp"
#include "tourney/support/child_process.hpp"

namespace tourney::detail {

/// A folder of this process's own, with all that it comes to hold.
class work_folder {
 public:
  work_folder() {
    std::string name = fs::absolute(fs::temp_directory_path()) / "tourney-XXXXXX";
    if (::mkdtemp(name.data()) == nullptr) throw_errno("cannot make a folder for the compiler");
    path_ = name;
  }
  work_folder(work_folder const&) = delete;
  work_folder& operator=(work_folder const&) = delete;
  ~work_folder() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
  }

  [[nodiscard]] fs::path const& path() const { return path_; }

 private:
  fs::path path_;
};

struct call_result {
  std::string output{};
  std::string failure{};  ///< Empty if it succeeded.
  bool repeats = false;   ///< The failure is the source's, and not the machine's.
};

inline std::string first_error_in(std::string const& output) {
  std::istringstream lines(output);
  for (std::string line; std::getline(lines, line);) {
    auto const lower = lower_case(line);
    auto const says = [&](char const* words) { return lower.find(words) != std::string::npos; };
    if (says("error:") || says("error ") || says("fatal")) return line;
  }
  return {};
}

inline bool blames_the_machine(std::string const& output) {
  auto const lower = lower_case(output);
  auto const words = {"out of memory", "allocate memory", "bad_alloc", "exhausted",
                      "signal",        "killed",          "no space",  "quota",
                      "too many open", "temporarily",     "not found", "no such file",
                      "failed to map", "file size"};
  return std::any_of(words.begin(), words.end(),
                     [&](char const* word) { return lower.find(word) != std::string::npos; });
}

/// Runs a compiler at low priority, within the limits, and for as long as it `is_wanted`.
inline call_result call_compiler(
    std::vector<std::string> command, fs::path const& folder, compile_options const& limits,
    std::function<bool()> const& is_wanted = [] { return true; }) {
  // Descriptor 3 closes when this process ends, however it ends, and the compiler goes with it.
  constexpr char const* guard =
      "(read -r _ <&3; trap '' TERM; kill 0; rm -rf \"$TMPDIR\"; kill -9 0) >/dev/null 2>&1 &\n"
      "exec nice -n 10 \"$@\" >\"$TMPDIR/output\" 2>&1 </dev/null 3<&-";
  command.insert(command.begin(), {"/bin/sh", "-c", guard, "-"});
  child_process child({.command = std::move(command),
                       .variables = {"TMPDIR=" + folder.string(), "LC_ALL=C"},
                       .memory_bytes = limits.mebibytes * mebibyte});
  stopwatch const watch;
  std::optional<child_end> end;
  while (!(end = child.wait(0))) {
    if (watch.seconds() > limits.seconds) {
      return {.failure = fmt::format("the compiler took over {} s; see --compile-seconds",
                                     limits.seconds)};
    }
    if (!is_wanted()) return {.failure = "it is no longer wanted"};
    std::this_thread::sleep_for(std::chrono::milliseconds(watch.seconds() < 0.1 ? 2 : 10));
  }
  call_result result{bytes_of(folder / "output").value_or("")};
  if (end->ok()) return result;
  std::string cause = first_error_in(result.output);
  result.repeats = end->signal == 0 && !cause.empty() && !blames_the_machine(result.output);
  if (cause.empty()) {
    std::string const said = result.output.substr(0, result.output.find('\n'));
    cause = fmt::format("the compiler {}{}{}", end->text(), said.empty() ? "" : ": ", said);
  }
  if (auto const at = cause.find(folder.string() + '/'); at != std::string::npos) {
    cause.erase(at, folder.string().size() + 1);
  }
  result.failure = cause.substr(0, 400);
  return result;
}

}  // namespace tourney::detail
