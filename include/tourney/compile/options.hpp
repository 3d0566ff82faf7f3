#pragma once

#include <cstddef>

namespace tourney::detail {

struct compile_options {
  unsigned compilers = 0;        ///< At once. 0 follows the cores and the free memory.
  double seconds = 300;          ///< For one call of the compiler.
  std::size_t mebibytes = 8192;  ///< Of address space, for each of its processes.
};

}  // namespace tourney::detail
