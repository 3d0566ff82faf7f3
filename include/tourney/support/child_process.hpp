#pragma once

#include <sys/types.h>

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "tourney/support/channel.hpp"
#include "tourney/support/entry.hpp"

namespace tourney::detail {

struct child_options {
  std::vector<std::string> command;      ///< Its first word is looked up on the PATH.
  std::vector<std::string> variables{};  ///< NAME=VALUE, in place of this process's own.
  /// Its standard output is the link. Otherwise the link is its descriptor `channel::child_end`,
  /// and its output joins our standard error, away from the results.
  bool link_is_output = false;
  /// A command that the user wrote to fetch a key: it keeps the keys of our environment, and stays
  /// in our process group, where it may ask the terminal for a password.
  bool trusted = false;
  std::size_t memory_bytes = 0;  ///< Of address space, for each of its processes; 0 is no limit.
};

struct child_end {
  int status = 0;
  int signal = 0;  ///< The one that ended it, if any.

  [[nodiscard]] bool ok() const { return status == 0 && signal == 0; }
  /// As in "exited with status 7".
  [[nodiscard]] TOURNEY_ENTRY std::string text() const;
};

/// A program in a process group of its own, with no key in its environment. Neither it nor what it
/// starts outlives this object.
class child_process {
 public:
  TOURNEY_ENTRY explicit child_process(child_options options);
  child_process(child_process const&) = delete;
  child_process& operator=(child_process const&) = delete;
  ~child_process() { stop(); }

  [[nodiscard]] pid_t id() const { return id_; }
  channel& link() { return link_; }

  /// How it ended, or nothing if it still runs after this long.
  TOURNEY_ENTRY std::optional<child_end> wait(double seconds);

  /// Kills it, unless it has ended. Once this returns, its GPU work has stopped too.
  TOURNEY_ENTRY child_end stop();

 private:
  pid_t id_ = 0;
  bool has_group_;
  channel link_;
  std::optional<child_end> end_;
};

}  // namespace tourney::detail

#ifndef TOURNEY_PRECOMPILED
#include "tourney/support/child_process.ipp"
#endif
