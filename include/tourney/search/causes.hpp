#pragma once

#include <map>
#include <string>

#include "tourney/search/measurement.hpp"

namespace tourney::detail {

/// Counts failures by cause, and keeps an example of each.
class failure_tally {
 public:
  void add(measurement const& result) {
    if (result.ok()) return;
    auto& cause = causes_[result.status];
    if (cause.count++ == 0) cause.example = result.message;
  }

  /// As in "3 wrong (y[0, 1] is nan), 1 timed_out (no result within 10 s)"; empty if none failed.
  [[nodiscard]] std::string text() const {
    std::string words;
    for (auto const& [status, cause] : causes_) {
      if (!words.empty()) words += ", ";
      words.append(std::to_string(cause.count)).append(" ").append(name_of(status));
      if (!cause.example.empty()) words.append(" (").append(cause.example).append(")");
    }
    return words;
  }

 private:
  struct entry {
    int count = 0;
    std::string example;
  };
  std::map<outcome, entry> causes_;
};

}  // namespace tourney::detail
