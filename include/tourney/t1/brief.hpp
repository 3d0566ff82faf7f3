#pragma once

// Slow to compile: include it from .ipp files only.

#include <string>

#include "tourney/t1/description.hpp"

namespace tourney::detail::t1 {

/// What a worker is told before it opens a T1 file's workload. It holds the file as the driver read
/// it, so an edit cannot come between them.
struct brief {
  json document;
  std::string path;
  std::string data;  ///< The `data_note` of its files.
  point witness_levels{};
  std::string witness_module{};

  [[nodiscard]] std::string text() const {
    return to_text(json::array({document, data, witness_levels})) + '\0' + path + '\0' +
           witness_module;
  }

  static brief from(std::string const& text) {
    auto const first = text.find('\0');
    auto const second = text.find('\0', first + 1);
    json const head = json::parse(text.substr(0, first));
    return {head.at(0), text.substr(first + 1, second - first - 1), head.at(1),
            head.at(2).get<point>(), text.substr(second + 1)};
  }
};

}  // namespace tourney::detail::t1
