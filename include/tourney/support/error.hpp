#pragma once

#include <stdexcept>

namespace tourney {

/// Every failure that tourney reports. The message names the cause and the way out.
struct error : std::runtime_error {
  using std::runtime_error::runtime_error;
};

}  // namespace tourney
