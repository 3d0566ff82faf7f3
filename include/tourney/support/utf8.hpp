#pragma once

// Slow to compile: include it from .ipp files only.

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string_view>

#include "tourney/support/json.hpp"

namespace tourney::detail {

inline bool is_utf8(std::string_view text) {
  auto const is_ascii = [](char letter) { return static_cast<signed char>(letter) >= 0; };
  if (text.find('\0') != std::string_view::npos) return false;  // UTF-16, or no text at all.
  if (std::all_of(text.begin(), text.end(), is_ascii)) return true;
  try {
    return !json(text).dump().empty();
  } catch (json::type_error const&) {
    return false;
  }
}

/// The number, from 1, of the first line that is not UTF-8 text.
inline std::optional<std::size_t> first_foreign_line(std::string_view text) {
  for (std::size_t line = 1, start = 0; start < text.size(); ++line) {
    auto const end = std::min(text.find('\n', start), text.size());
    if (!is_utf8(text.substr(start, end - start))) return line;
    start = end + 1;
  }
  return std::nullopt;
}

}  // namespace tourney::detail
