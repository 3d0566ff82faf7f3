#pragma once

#include <functional>
#include <memory>

#include "tourney/support/entry.hpp"
#include "tourney/worker/device.hpp"

namespace tourney::detail {

using device_factory = std::function<std::unique_ptr<device>()>;

/// The life of a worker process: answers its driver's requests until the driver is gone.
TOURNEY_ENTRY int serve_driver(device_factory const& make_device);

}  // namespace tourney::detail

#ifndef TOURNEY_PRECOMPILED
#include "tourney/worker/server.ipp"
#endif
