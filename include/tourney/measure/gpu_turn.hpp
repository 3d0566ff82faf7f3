#pragma once

// Slow to compile: include it from .ipp files only.

#include <functional>
#include <string>

#include "tourney/support/digest.hpp"
#include "tourney/support/named_lock.hpp"

namespace tourney::detail {

/// While the result lives, no other worker on this host uses that GPU.
inline named_lock take_gpu_turn(std::string const& gpu_id, std::function<void()> const& on_wait) {
  std::string const name = "tourney/" + short_digest(gpu_id);
  // Whoever is next holds the door, or a sweep would be back for its next turn before that woke.
  named_lock const door(name + "/door", on_wait);
  return {name + "/turn", on_wait};
}

}  // namespace tourney::detail
