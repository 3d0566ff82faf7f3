#pragma once

// Slow to compile: include it from .ipp files only.

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <string>
#include <vector>

#include "tourney/compile/compiler_call.hpp"
#include "tourney/compile/recipe.hpp"
#include "tourney/compile/source_set.hpp"

namespace tourney::detail {

/// Absolute, and without dots or a closing slash.
inline fs::path plain_path(fs::path const& path) {
  return (fs::absolute(path) / "x").lexically_normal().parent_path();
}

/// All that a text includes but CUDA's and the system's headers, and the flags that compile it from
/// a copy of those. The files keep their places beside each other, so that any include finds them.
class source_copy {
 public:
  source_copy(build_recipe const& recipe, std::string const& text) : compiler{recipe.nvcc} {
    for (auto const& flag : recipe.flags) sort_flag(flag);
    flags_.insert(flags_.end(), {"-std=c++20", "--extended-lambda", "--expt-relaxed-constexpr",
                                 "-DTOURNEY_PRECOMPILED", "-DTOURNEY_ON_DEMAND", "-O2"});
    for (auto const& name : recipe.architectures)
      flags_.push_back(fmt::format("--generate-code=arch=compute_{0},code=sm_{0}", name));
    paths = own_files(text);
    source_set(std::vector<std::string>(paths.begin(), paths.end()))
        .require_as_built(recipe.digests);
    std::erase_if(folders_, [&](fs::path const& folder) {
      return std::none_of(paths.begin(), paths.end(),
                          [&](auto const& path) { return is_in(path, folder); });
    });
    root_ = paths.at(0).parent_path();
    for (auto const& group : {paths, folders_}) {
      for (auto const& path : group) {
        while (!is_in(path, root_)) root_ = root_.parent_path();
      }
    }
  }

  /// A file's path within the copy.
  [[nodiscard]] fs::path place_of(fs::path const& path) const {
    return plain_path(path).lexically_relative(root_);
  }

  [[nodiscard]] std::vector<std::string> flags_for(fs::path const& copy) const {
    return flags_with(
        [&](fs::path const& path) { return (copy / place_of(path)).lexically_normal(); });
  }

  std::vector<std::string> compiler;  ///< With the flags that suit only this machine.
  std::vector<fs::path> paths;

 private:
  static bool is_in(fs::path const& path, fs::path const& folder) {
    return std::mismatch(folder.begin(), folder.end(), path.begin(), path.end()).first ==
           folder.end();
  }

  template <class Place>
  [[nodiscard]] std::vector<std::string> flags_with(Place const& place) const {
    auto all = flags_;
    for (auto const& folder : folders_) all.push_back("-I" + place(folder).string());
    for (auto const& first : included_first_)
      all.push_back("--pre-include=" + place(first).string());
    return all;
  }

  void sort_flag(std::string const& flag) {
    std::string const value = flag.substr(flag.find('=') + 1);
    if (flag.starts_with("-I")) {
      folders_.push_back(plain_path(flag.substr(2)));
    } else if (flag.starts_with("-isystem=")) {
      folders_.push_back(plain_path(value));
    } else if (flag.starts_with("--pre-include=")) {
      included_first_.push_back(plain_path(value));
    } else if (flag.starts_with("-ccbin=")) {
      compiler.push_back(flag);
    } else if (!flag.starts_with("-O") && !flag.starts_with("-std=")) {
      flags_.push_back(flag);
    }
  }

  [[nodiscard]] std::vector<fs::path> own_files(std::string const& text) const {
    work_folder const folder;
    fs::path const source = folder.path() / "includes.cu";
    publish(source, text, durability::cached);
    auto line = flags_with(plain_path);
    line.insert(line.begin(), compiler.begin(), compiler.end());
    line.insert(line.end(), {"-MM", "-o", folder.path() / "rule", source});
    if (auto const call = call_compiler(line, folder.path(), {}); !call.failure.empty()) {
      throw error(
          fmt::format("{} cannot list the kernels' sources: {}", compiler[0], call.failure));
    }
    std::vector<fs::path> all;
    fs::path toolkit = source;
    for (auto const& path : prerequisites_in(read_file(folder.path() / "rule"))) {
      if (all.emplace_back(plain_path(path)).filename() == "cuda_runtime.h")
        toolkit = fs::canonical(path).parent_path();
    }
    std::erase_if(all, [&](fs::path const& path) {
      return path == source || is_in(fs::canonical(path), toolkit);
    });
    return all;
  }

  std::vector<std::string> flags_;
  std::vector<fs::path> folders_;
  std::vector<fs::path> included_first_;
  fs::path root_;
};

}  // namespace tourney::detail
