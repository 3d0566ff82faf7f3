#pragma once

#include <cstdlib>
#include <fstream>
#include <sstream>

#include "tourney/arms/exec.hpp"
#include "tourney/arms/exec_protocol.hpp"
#include "tourney/support/child_process.hpp"
#include "tourney/support/digest.hpp"
#include "tourney/support/files.hpp"

namespace tourney::detail {

inline constexpr std::size_t longest_request = 1 << 20;

/// For a command that sent no further request. False if it still runs after this long.
inline bool has_ended_well(child_process& child, double seconds) {
  auto const rest = child.link().receive_all(0, 0);
  if (rest.size() > longest_request) throw error("its command wrote a line of more than 1 MiB");
  auto const end = child.wait(seconds);
  if (end && !end->ok()) throw error("its command " + end->text());
  if (end && !rest.empty()) throw error("its command ended in the middle of a line");
  return end.has_value();
}

TOURNEY_ENTRY void exec_search::search(run& current) const {
  constexpr double seconds_to_exit = 2;
  child_process child(
      {.command = {"/bin/sh", "-c", R"(exec /bin/sh -c "$0" <&3 >&3 3>&-)", command}});
  channel& link = child.link();
  exec_protocol protocol(current);

  // Free requests do not restart the clock, or a command could ask them for ever.
  stopwatch idle;
  auto const seconds_left = [&] { return patience_seconds - idle.seconds(); };
  link.send(protocol.greeting(), seconds_left());
  while (!current.done()) {
    auto const request = link.receive(seconds_left(), longest_request);
    if (!request && has_ended_well(child, seconds_left())) return;
    if (!request || seconds_left() <= 0) {
      throw error(
          fmt::format("its command made no attempt for {} s; see that it flushes each line, or "
                      "raise TOURNEY_EXEC_SECONDS",
                      patience_seconds));
    }
    auto const before = protocol.progress();
    std::string reply = protocol.answer(*request);
    if (protocol.progress() != before) idle = {};
    link.send(std::move(reply), seconds_left());
  }
  link.end_sending();
  child.wait(seconds_to_exit);
}

/// Of the scripts that a command names, so that a campaign is not resumed after an edit to one.
/// Other files may be its logs.
inline std::string digest_of_scripts(std::string const& command) {
  std::string texts;
  std::istringstream words(command);
  for (std::string word; words >> word;) {
    std::error_code absent;
    if (!fs::is_regular_file(word, absent)) continue;
    std::string start(2, ' ');
    std::ifstream(word).read(start.data(), 2);
    if (start == "#!" || word.ends_with(".py")) texts += read_file(word);
  }
  return texts.empty() ? "none" : short_digest(texts);
}

TOURNEY_ENTRY any_arm exec_arm(std::string const& command, environment const& variables) {
  if (command.find_first_not_of(' ') == std::string::npos) {
    throw error("exec: needs a command, as in 'exec:python3 my_tuner.py'; see docs/rivals.md");
  }
  exec_search outside{command};
  if (auto const given = variables.first_of({"TOURNEY_EXEC_SECONDS"}); !given.empty()) {
    char* end = nullptr;
    outside.patience_seconds = std::strtod(given.c_str(), &end);
    if (*end != '\0' || !(outside.patience_seconds > 0)) {
      throw error("TOURNEY_EXEC_SECONDS must be a positive number, not " + given);
    }
  }
  auto const bind = [outside](arm_setup& setup) -> std::function<void(run&)> {
    setup.describe("command", outside.command);
    setup.describe("scripts", digest_of_scripts(outside.command));
    return [outside](run& current) { outside.search(current); };
  };
  // None of this program's own code decides what it does.
  return {.name = "exec:" + command, .bind = bind, .shipped = true};
}

}  // namespace tourney::detail
