#pragma once

// Slow to compile: include it from .ipp files only.

#include <sstream>
#include <string>

#include "tourney/compile/included_files.hpp"
#include "tourney/t1/launch.hpp"

namespace tourney::detail::t1 {

/// Lines keep their numbers.
inline std::string without_unrolling(std::string const& text, std::string const& factor) {
  std::istringstream lines(text);
  std::string kept;
  for (std::string line; std::getline(lines, line); kept += '\n') {
    std::istringstream words(line.substr(0, line.find('/')));
    std::string joined;
    for (std::string word; words >> word;) joined += word;
    if (joined != "#pragmaunroll" + factor && joined != "#pragmaunroll(" + factor + ')')
      kept += line;
  }
  return kept;
}

inline bool uses_grid_macros(included_files const& files) {
  return std::any_of(axes.begin(), axes.end(), [&](char const* axis) {
    return files.mentions("grid_size_" + lower_case(axis));
  });
}

/// What Kernel Tuner puts before a kernel.
struct kernel_tuner_prelude {
  parameters all;
  launch_rules launch;
  bool with_grid;

  std::string operator()(search_space const& space, config id, std::string& text) const {
    std::string lines = macro_line("kernel_tuner", "1");
    for (std::size_t at = 0; at < axes.size(); ++at) {
      std::string const axis = lower_case(axes[at]);
      if (block_parameter(all, at).empty())
        lines += macro_line("block_size_" + axis, at == 0 ? "256" : "1");
      if (with_grid) lines += macro_line("grid_size_" + axis, grid_side(space.levels(id), at));
    }
    for (std::size_t at = 0; at < space.knobs().size(); ++at) {
      std::string const& name = space.knobs()[at].name;
      std::string const& chosen = space.value(id, at).text;
      if (!space.knobs()[at].compiled) continue;
      if (name.find("loop_unroll_factor") == std::string::npos) {
        lines += macro_line(name, chosen);
      } else if (chosen == "0") {
        text = without_unrolling(text, name);
      } else {
        lines += fmt::format("constexpr int {} = {};\n", name, chosen);
      }
    }
    return lines;
  }

 private:
  [[nodiscard]] std::string grid_side(std::span<level const> levels, std::size_t axis) const {
    try {
      return text_of(launch.at(all.scope_at(levels)).grid[axis]);
    } catch (error const&) {
      return "1";  // Its launch fails with this error, as the config's own.
    }
  }
};

}  // namespace tourney::detail::t1
