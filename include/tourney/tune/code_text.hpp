#pragma once

// Slow to compile: include it from .ipp files only.

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <set>
#include <string>
#include <string_view>

#include "tourney/support/error.hpp"

// Text becomes generated code only through these.
namespace tourney::detail {

inline constexpr std::string_view export_mark = "Written by a tourney study's `export` command.";

inline bool is_exported(std::string_view bytes) {
  return bytes.find(export_mark) != std::string_view::npos;
}

/// The first line of a generated file.
inline std::string export_notice(std::string_view opening = "//", std::string_view closing = "") {
  return fmt::format("{} {} Tune and export again to change it.{}\n", opening, export_mark,
                     closing);
}

inline std::string cpp_string(std::string_view text) {
  std::string literal = "\"";
  for (unsigned char const byte : text) {
    bool const plain = byte >= ' ' && byte <= '~' && byte != '"' && byte != '\\' && byte != '?';
    literal += plain ? std::string(1, char(byte)) : fmt::format("\\{:03o}", byte);
  }
  return literal + '"';
}

inline std::string cpp_identifier(std::string name) {
  std::replace_if(
      name.begin(), name.end(), [](unsigned char c) { return std::isalnum(c) == 0; }, '_');
  return name.empty() || std::isdigit(static_cast<unsigned char>(name[0])) != 0 ? "_" + name : name;
}

/// One that is not yet among `used`, which it joins.
inline std::string new_identifier(std::string const& name, std::set<std::string>& used) {
  std::string free = cpp_identifier(name);
  for (int number = 2; !used.insert(free).second; ++number)
    free = fmt::format("{}_{}", cpp_identifier(name), number);
  return free;
}

inline std::string cpp_include(std::string const& path) {
  if (path.empty() || path.find_first_of("\"\n\r") != std::string::npos)
    throw error(fmt::format("{} cannot be a header's name", cpp_string(path)));
  return fmt::format("#include \"{}\"\n", path);
}

}  // namespace tourney::detail
