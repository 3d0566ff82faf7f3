#pragma once

#include <functional>
#include <memory>
#include <string_view>

#include "tourney/measure/device.hpp"
#include "tourney/support/entry.hpp"

namespace tourney::detail {

/// A study program started with this one argument is a worker.
inline constexpr std::string_view worker_flag = "--tourney-worker";

inline bool is_worker(int argc, char const* const* argv) {
  return argc == 2 && argv[1] == worker_flag;
}

using device_factory = std::function<std::unique_ptr<device>()>;

/// The life of a worker process: answers its driver's requests until the driver is gone.
TOURNEY_ENTRY int serve_driver(device_factory const& make_device);

}  // namespace tourney::detail

#ifndef TOURNEY_PRECOMPILED
#include "tourney/measure/server.ipp"
#endif
