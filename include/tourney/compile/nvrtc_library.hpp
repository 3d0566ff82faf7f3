#pragma once

// Slow to compile: include it from .ipp files only.

#include <dlfcn.h>
#include <fmt/format.h>
#include <link.h>

#include <string>
#include <vector>

#include "tourney/support/environment.hpp"
#include "tourney/support/files.hpp"

namespace tourney::detail {

/// libnvrtc, found when it is first needed: at 100 MB, no other command should have to load it.
class nvrtc_library {
 public:
  explicit nvrtc_library(std::string const& name) : handle_(::dlopen(name.c_str(), RTLD_NOW)) {
    link_map* loaded = nullptr;
    if (handle_ == nullptr || ::dlinfo(handle_, RTLD_DI_LINKMAP, static_cast<void*>(&loaded)) != 0)
      throw error(fmt::format("cannot load NVRTC: {}", ::dlerror()));
    path = fs::canonical(loaded->l_name);
    call("nvrtcVersion", &major, &minor);
    // It asks the loader for this by name, which need not know the folder.
    auto const builtins = fmt::format("libnvrtc-builtins.so.{}.{}", major, minor);
    ::dlopen((path.parent_path() / builtins).c_str(), RTLD_NOW);
  }

  /// That of TOURNEY_NVRTC, or else the first at hand. The `wanted` major version comes first,
  /// since the driver is known to run its code.
  static nvrtc_library find(int wanted, environment const& variables = {}) {
    if (auto const own = variables.first_of({"TOURNEY_NVRTC"}); !own.empty())
      return nvrtc_library(own);
    fs::path const toolkit = variables.first_of({"CUDA_HOME", "CUDA_PATH", "CONDA_PREFIX"});
    for (int const version : {wanted, 13, 12}) {
      for (fs::path const& folder :
           {fs::path(), toolkit / "lib64", toolkit / "lib", fs::path("/usr/local/cuda/lib64")}) {
        if (!folder.empty() && folder.is_relative()) continue;
        auto const name = folder / fmt::format("libnvrtc.so.{}", version);
        if (::dlopen(name.c_str(), RTLD_NOW) != nullptr) return nvrtc_library(name);
      }
    }
    throw error(
        "compiling this kernel needs NVRTC, and no libnvrtc.so was found. Install the CUDA toolkit "
        "or its package cuda-nvrtc, or name the library in TOURNEY_NVRTC");
  }

  /// The arguments must have the very types that nvrtc.h gives. Its result is 0 for success.
  template <class... Arguments>
  int call(char const* function, Arguments... arguments) const {
    void* const found = ::dlsym(handle_, function);
    if (found == nullptr) throw error(fmt::format("{} has no {}", path.string(), function));
    return reinterpret_cast<int (*)(Arguments...)>(found)(arguments...);
  }

  /// Those of its toolkit, for cuda_fp16.h and the like.
  [[nodiscard]] std::vector<fs::path> header_folders() const {
    std::vector<fs::path> found;
    auto const headers = path.parent_path().parent_path() / "include";
    for (auto const& folder : {headers, headers / "cccl"}) {
      if (fs::is_directory(folder)) found.push_back(folder);
    }
    return found;
  }

  fs::path path;
  int major = 0;
  int minor = 0;

 private:
  void* handle_;
};

}  // namespace tourney::detail
