#pragma once

#include <string_view>

#include "tourney/support/entry.hpp"

namespace tourney::detail {

/// A program that is started with this flag compiles one variant. After it come the library, the
/// folder with "source.cu", the kernel's name, and NVRTC's options.
inline constexpr std::string_view nvrtc_flag = "--tourney-nvrtc";

inline bool is_nvrtc_child(int argc, char const* const* argv) {
  return argc >= 5 && argv[1] == nvrtc_flag;
}

/// Writes "module" to that folder, and gives the exit status.
TOURNEY_ENTRY int run_nvrtc_child(int argc, char const* const* argv);

}  // namespace tourney::detail

#ifndef TOURNEY_PRECOMPILED
#include "tourney/compile/nvrtc_child.ipp"
#endif
