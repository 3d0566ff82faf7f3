#pragma once

#include <algorithm>
#include <span>

#include "tourney/compile/host_headers.hpp"
#include "tourney/compile/nvrtc_child.hpp"
#include "tourney/compile/nvrtc_library.hpp"
#include "tourney/family/kernel_module.hpp"

namespace tourney::detail {

/// Whether a folder of the user's has a header so named, which then is the one that is meant.
inline bool is_own_header(char const* name, std::span<char const* const> options) {
  constexpr std::string_view flag = "--include-path=";
  return std::any_of(options.begin(), options.end(), [&](std::string_view option) {
    return option.starts_with(flag) && fs::exists(fs::path(option.substr(flag.size())) / name);
  });
}

inline std::string nvrtc_module(nvrtc_library const& nvrtc, std::string const& source,
                                char const* kernel, std::vector<char const*> options) {
  std::vector<char const*> names;
  std::vector<char const*> texts;
  for (auto const& [name, text] : host_headers) {
    if (is_own_header(name, options)) continue;
    names.push_back(name);
    texts.push_back(text);
  }
  std::vector<std::string> toolkit;
  for (auto const& folder : nvrtc.header_folders()) toolkit.push_back("-I" + folder.string());
  for (auto const& option : toolkit) options.push_back(option.c_str());

  void* program = nullptr;
  auto const fetch = [&](char const* ask_size, char const* ask_bytes) {
    std::size_t size = 0;
    nvrtc.call(ask_size, program, &size);
    std::string bytes(size, '\0');
    if (size > 0) nvrtc.call(ask_bytes, program, bytes.data());
    return bytes;
  };
  auto const require = [&](int status) {
    if (status == 0) return;
    if (program != nullptr)
      std::fputs(fetch("nvrtcGetProgramLogSize", "nvrtcGetProgramLog").c_str(), stderr);
    throw error(fmt::format("NVRTC failed with status {}", status));
  };
  require(nvrtc.call("nvrtcCreateProgram", &program, source.c_str(), "source.cu",
                     static_cast<int>(names.size()), texts.data(), names.data()));
  require(nvrtc.call("nvrtcAddNameExpression", program, kernel));
  require(
      nvrtc.call("nvrtcCompileProgram", program, static_cast<int>(options.size()), options.data()));
  char const* lowered = nullptr;
  require(nvrtc.call("nvrtcGetLoweredName", program, kernel, &lowered));
  std::string const cubin = fetch("nvrtcGetCUBINSize", "nvrtcGetCUBIN");
  if (cubin.empty()) throw error("these options leave NVRTC no machine code to give");
  return fmt::format("{}{}\n{}", kernel_module_mark, lowered, cubin);
}

TOURNEY_ENTRY int run_nvrtc_child(int argc, char const* const* argv) {
  try {
    fs::path const folder = argv[3];
    publish(folder / "module",
            nvrtc_module(nvrtc_library(argv[2]), read_file(folder / "source.cu"), argv[4],
                         {argv + 5, argv + argc}),
            durability::cached);
    return 0;
  } catch (std::exception const& failure) {
    fmt::print(stderr, "\nerror: {}\n", failure.what());
    return 1;
  }
}

}  // namespace tourney::detail
