#pragma once

#include <functional>
#include <string>
#include <vector>

#include "tourney/search/search_space.hpp"

namespace tourney::detail {

/// A plain source file whose knobs are macros. NVRTC compiles it.
struct kernel_source {
  std::string path;
  std::string kernel;  ///< As C++ names it, with any template arguments.
  std::vector<std::string> options{};
  std::string folder{};  ///< What the paths among the options start from.
  /// What stands before the file's text for a config, which it may also edit. Otherwise that is a
  /// macro for each compiled knob.
  std::function<std::string(search_space const&, config, std::string& text)> prelude{};
};

inline std::string macro_line(std::string const& name, std::string const& text) {
  return "#define " + name + ' ' + text + '\n';
}

}  // namespace tourney::detail
