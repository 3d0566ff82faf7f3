#pragma once

#include <cstdlib>
#include <functional>
#include <initializer_list>
#include <string>

namespace tourney::detail {

/// Environment variables: the process's, unless a test supplies its own.
struct environment {
  std::function<char const*(char const*)> lookup = [](char const* name) {
    return std::getenv(name);
  };

  /// The first of these variables that is set and not empty, or an empty string.
  [[nodiscard]] std::string first_of(std::initializer_list<char const*> names) const {
    for (char const* name : names) {
      if (char const* value = lookup(name); value != nullptr && *value != '\0') return value;
    }
    return {};
  }
};

}  // namespace tourney::detail
