#pragma once

#include <string_view>

namespace tourney::detail {

/// What NVRTC's work is kept as: this mark, the kernel's lowered name, a newline, and a cubin.
inline constexpr std::string_view kernel_module_mark = "tourney kernel ";

}  // namespace tourney::detail
