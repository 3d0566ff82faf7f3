#pragma once

#include <sched.h>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <string>

#include "tourney/support/files.hpp"

namespace tourney::detail {

/// Those that this process may use, which in a container are fewer than the machine's.
inline unsigned usable_cores() {
  cpu_set_t allowed;
  double cores =
      ::sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : CPU_SETSIZE;
  double quota = 0;
  double period = 0;
  if (std::ifstream("/sys/fs/cgroup/cpu.max") >> quota >> period)
    cores = std::min(cores, std::ceil(quota / period));
  return static_cast<unsigned>(cores);
}

inline std::size_t usable_bytes() {
  std::size_t bytes = SIZE_MAX;
  std::ifstream memory("/proc/meminfo");
  for (std::string word; memory >> word;) {
    if (word == "MemAvailable:" && memory >> bytes) bytes *= 1024;
  }
  std::size_t limit = 0;
  return std::ifstream("/sys/fs/cgroup/memory.max") >> limit ? std::min(bytes, limit) : bytes;
}

/// One for each core that has a gibibyte. Where cores are many, one is left to drive the GPU.
inline unsigned usual_compilers(bool beside_gpu) {
  unsigned const cores = usable_cores();
  return static_cast<unsigned>(std::clamp<std::size_t>(
      usable_bytes() / (1024 * mebibyte), 1, beside_gpu && cores > 4 ? cores - 1 : cores));
}

}  // namespace tourney::detail
