#pragma once

// Slow to compile: include it from .ipp files only.

#include <algorithm>
#include <iomanip>
#include <map>
#include <sstream>
#include <string>
#include <vector>

#include "tourney/support/environment.hpp"
#include "tourney/support/files.hpp"
#include "tourney/support/text.hpp"

namespace tourney::detail {

/// "90a" for "sm_90a".
inline std::string architecture_named(std::string const& name) {
  std::string rest =
      lower_case(name).starts_with("sm_") ? lower_case(name.substr(3)) : lower_case(name);
  auto const digits = std::min(rest.find_first_not_of("0123456789"), rest.size());
  bool const ends_well =
      digits == rest.size() || rest.substr(digits) == "a" || rest.substr(digits) == "f";
  if (digits >= 2 && digits <= 3 && ends_well) return rest;
  throw error(name + " is no architecture; write it as in sm_80 or sm_90a");
}

/// The directives that give a family's header the macros which it had in its study. They go before
/// each #include of it. `recorded` is as for a `build_recipe`.
inline std::string macros_for(fs::path const& header, std::string const& recorded) {
  std::string const start = "macro " + header.lexically_normal().string() + '\t';
  std::string directives;
  std::istringstream lines(recorded);
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with(start)) directives += line.substr(start.size()) + '\n';
  }
  return directives;
}

/// How a study's source was compiled, so that its variants can be compiled alike.
class build_recipe {
 public:
  /// `recorded` has a line for each fact, from tools/cmake/compile_study. It may be empty.
  explicit build_recipe(std::string const& recorded, environment const& variables = {})
      : new_root_(variables.first_of({"TOURNEY_SOURCE_DIR"})) {
    std::istringstream lines(recorded);
    for (std::string kind, text; lines >> kind && lines.ignore() && std::getline(lines, text);) {
      if (kind == "root") root_ = text;
      if (kind == "nvcc") nvcc = text;
      if (kind == "flag") flags.push_back(moved(text));
      if (kind == "arch") architectures.push_back(text);
      if (kind == "file")
        digests[fs::path(moved(text.substr(text.find(' ') + 2))).lexically_normal()] =
            text.substr(0, text.find(' '));
    }
    std::istringstream more(variables.first_of({"TOURNEY_NVCC_FLAGS"}));
    for (std::string flag; more >> std::quoted(flag);) {
      if (flag.starts_with("-arch=")) {
        architectures.insert(architectures.begin(), architecture_named(flag.substr(6)));
      } else {
        flags.push_back(flag);
      }
    }
    if (flags.empty()) {
      throw error(
          "this compiles the study's kernels again, and its build recorded no flags. Build it with "
          "tourney_add_study, or give nvcc's flags in TOURNEY_NVCC_FLAGS");
    }
    if (auto chosen = variables.first_of({"CUDACXX"}); !chosen.empty()) nvcc = std::move(chosen);
  }

  /// Where a path of the build lies now.
  [[nodiscard]] std::string moved(std::string text) const {
    if (new_root_.empty() || root_.empty()) return text;
    auto const at = (text + '/').find(root_ + '/');
    if (at != std::string::npos)
      text.replace(at, root_.size(), fs::absolute(new_root_).lexically_normal().string());
    return text;
  }

  /// As in "90a": the one that the study was built for, if there is one for this GPU.
  [[nodiscard]] std::string architecture_for(int sm) const {
    auto const suits = [&](std::string const& name) { return std::stoi(name) == sm; };
    auto const built = std::find_if(architectures.begin(), architectures.end(), suits);
    return built != architectures.end() ? *built : std::to_string(sm);
  }

  std::string nvcc = "nvcc";
  std::vector<std::string> flags;
  std::vector<std::string> architectures;
  std::map<std::string, std::string> digests;  ///< Of the project's own files, by path.

 private:
  std::string root_;
  std::string new_root_;
};

}  // namespace tourney::detail
